# From a trained model to its scores.


rule decode:
    """Translate the dev and test sets."""
    input:
        jobs.inputs(models.decode),
    output:
        directory(f"{ROOT}/translations/{RUN}"),
    log:
        DATA.log(f"decode/{RUN}"),
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=requests.search_minutes(models.decode),
        gpu=requests.gpus(1),
        device=experiment.device,
    params:
        command=jobs.command(models.decode),
    shell:
        "docmt {params.command:q} --device {resources.device} --threads {threads} 2> {log:q}"


rule probe:
    """Measure context gains and contrastive accuracy."""
    input:
        jobs.inputs(models.probe),
    output:
        directory(f"{ROOT}/probes/{RUN}"),
    log:
        DATA.log(f"probe/{RUN}"),
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=requests.search_minutes(models.probe),
        gpu=requests.gpus(1),
        device=experiment.device,
    params:
        command=jobs.command(models.probe),
    shell:
        "docmt {params.command:q} --device {resources.device} --threads {threads} 2> {log:q}"


rule evaluate:
    """Score the translations."""
    input:
        jobs.inputs(models.evaluate),
    output:
        directory(f"{ROOT}/scores/{RUN}"),
    log:
        DATA.log(f"evaluate/{RUN}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        command=jobs.command(models.evaluate),
    shell:
        "docmt {params.command:q} 2> {log:q}"
