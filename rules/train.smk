# Pre-training and training.

# Resume state is no output, since Snakemake deletes the outputs of a job that fails.
# How the work is split up is given as resources, not parameters, so that changing it retrains nothing.


rule sample:
    """Write a readable sample of the pre-training instances, and their measured rates."""
    input:
        unpack(models.pretraining_inputs),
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
        arguments=models.sampling_arguments,
    shell:
        "docmt sample {params.arguments:q} --ids {input.ids:q}"
        " --source-text {input.text:q} --output {output:q} 2> {log:q}"


rule pretrain:
    """Pre-train one PGC model, which all tasks from its language share."""
    input:
        unpack(models.pretraining_inputs),
    output:
        directory(f"{ROOT}/pretrained/{{language}}/{{variant}}"),
    log:
        DATA.log("pretrain/{language}/{variant}"),
    priority: 2
    conda:
        "../envs/docmt.yaml"
    threads: experiment.threads * experiment.gpus
    resources:
        mem_mb=16000 * experiment.gpus,
        runtime=1440,
        gpu=models.training_gpus,
        device=experiment.device,
        processes=experiment.gpus,
        passes=models.passes,
        save_minutes=models.save_minutes,
    params:
        arguments=models.pretraining_arguments,
        state=models.resume_folder,
    shell:
        "docmt train {params.arguments:q} --ids {input.ids:q}"
        " --source-text {input.text:q} --output {output:q}"
        " --state {params.state:q} --device {resources.device}"
        " --accumulate {resources.passes} --save-minutes {resources.save_minutes}"
        " --gpus {resources.processes} --threads {threads} 2> {log:q}"


rule train:
    """Train one system on one task with one seed."""
    input:
        unpack(models.training_inputs),
    output:
        directory(f"{ROOT}/models/{RUN}"),
    log:
        DATA.log(f"train/{RUN}"),
    priority: 1
    conda:
        "../envs/docmt.yaml"
    threads: experiment.threads * experiment.gpus
    resources:
        mem_mb=16000 * experiment.gpus,
        runtime=1440,
        gpu=models.training_gpus,
        device=experiment.device,
        processes=experiment.gpus,
        passes=models.passes,
        save_minutes=models.save_minutes,
    params:
        arguments=models.training_arguments,
        state=models.resume_folder,
    shell:
        "docmt train {params.arguments:q} --output {output:q}"
        " --state {params.state:q} --device {resources.device}"
        " --accumulate {resources.passes} --save-minutes {resources.save_minutes}"
        " --gpus {resources.processes} --threads {threads} 2> {log:q}"
