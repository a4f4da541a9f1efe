# Pre-training and training. The state for resuming is not an output, because Snakemake deletes the outputs of a job
# that fails. An input that a system does not need is an empty list, and its option is left out of the command.


rule sample:
    """Write a readable sample of the pre-training instances, and their measured rates."""
    input:
        source_text=training.pretraining_text_model,
        ids=training.pretraining_ids,
    output:
        "<results>/samples/{language}/{variant}.txt",
    log:
        "<logs>/sample/{language}/{variant}.log",
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        settings=training.pretraining_settings,
        run=training.pretraining_json,
    shell:
        "docmt sample --settings {params.run:q} --seed {params.settings[seed]} --ids {input.ids:q}"
        " --source-text {input.source_text:q} --output {output:q} 2> {log:q}"


rule pretrain:
    """Pre-train one PGC model, which all tasks from its language share."""
    input:
        source_text=branch(
            training.pretrains_on_backbone, otherwise=training.pretraining_text_model
        ),
        backbone=branch(
            training.pretrains_on_backbone, then=training.pretraining_text_model
        ),
        ids=training.pretraining_ids,
        code=training.pretraining_code,
    output:
        directory("<results>/pretrained/{language}/{variant}"),
    log:
        "<logs>/pretrain/{language}/{variant}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(experiment.gpus)
    resources:
        mem_mb=16000 * experiment.gpus,
        runtime=requests.pretraining_minutes,
        gpu=requests.gpus(experiment.gpus),
        nodes=1,
        device=experiment.device,
    params:
        settings=training.pretraining_settings,
        run=training.pretraining_json,
        origins=input_options("source_text", "backbone"),
        state=training.beside_model("resume"),
        curves=training.beside_model("curves"),
        gpus=experiment.gpus,
    shell:
        "docmt train --settings {params.run:q} --seed {params.settings[seed]} --ids {input.ids:q} {params.origins:q}"
        " --state {params.state:q} --curves {params.curves:q} --output {output:q}"
        " --gpus {params.gpus} --device {resources.device} --threads {threads} 2> {log:q}"


rule train:
    """Train one system on one task with one seed."""
    input:
        backbone=training.backbone,
        source_text=training.source_text,
        target_text=training.target_text,
        encoder=branch(training.has_encoder, then=ENCODER),
        pretrained=training.pretrained,
        start_from=training.start_from,
        ids=training.ids,
        validation=training.validation_files,
        code=training.code,
        unfingerprinted=training.validation_metric_fetched,
    output:
        directory("<results>/models/{task}/{system}/seed{seed}"),
    log:
        "<logs>/train/{task}/{system}/seed{seed}.log",
    priority: 1
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(experiment.gpus)
    resources:
        mem_mb=16000 * experiment.gpus,
        runtime=requests.training_minutes,
        gpu=requests.gpus(experiment.gpus),
        nodes=1,
        device=experiment.device,
    params:
        settings=training.settings,
        run=training.run_json,
        ids=training.ids_folder,
        corpora=training.corpora,
        origins=input_options(
            "backbone",
            "source_text",
            "target_text",
            "encoder",
            "pretrained",
            "start_from",
        ),
        validation=training.validation_json,
        state=training.beside_model("resume"),
        curves=training.beside_model("curves"),
        gpus=experiment.gpus,
    shell:
        "docmt train --settings {params.run:q} --seed {wildcards.seed} --ids {params.ids:q}"
        " --corpora {params.corpora:q} {params.origins:q} --judging {params.validation:q}"
        " --state {params.state:q} --curves {params.curves:q} --output {output:q}"
        " --gpus {params.gpus} --device {resources.device} --threads {threads} 2> {log:q}"
