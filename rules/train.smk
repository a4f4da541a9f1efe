# Pre-training and training. Resume state is no output, since Snakemake deletes the outputs of a job that fails.


rule sample:
    """Write a readable sample of the pre-training instances, and their measured rates."""
    input:
        jobs.inputs(models.sample),
    output:
        f"{ROOT}/samples/{{language}}/{{variant}}.txt",
    log:
        DATA.log("sample/{language}/{variant}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        command=jobs.command(models.sample),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule pretrain:
    """Pre-train one PGC model, which all tasks from its language share."""
    input:
        jobs.inputs(models.pretrain),
    output:
        directory(f"{ROOT}/pretrained/{{language}}/{{variant}}"),
    log:
        DATA.log("pretrain/{language}/{variant}"),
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
        command=jobs.command(models.pretrain),
    shell:
        "docmt {params.command:q} --device {resources.device} --threads {threads} 2> {log:q}"


rule train:
    """Train one system on one task with one seed."""
    input:
        jobs.inputs(models.train),
    output:
        directory(f"{ROOT}/models/{RUN}"),
    log:
        DATA.log(f"train/{RUN}"),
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
        command=jobs.command(models.train),
    shell:
        "docmt {params.command:q} --device {resources.device} --threads {threads} 2> {log:q}"
