# From a trained model, or another tool's files, to its scores.


rule import_translations:
    """Line another tool's output up with the dev and test sets."""
    input:
        jobs.inputs(models.import_translations),
    output:
        directory(f"{ROOT}/translations/{RUN}"),
    log:
        DATA.log(f"import_translations/{RUN}"),
    wildcard_constraints:
        system=any_of(experiment.given_names),
    priority: 3
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        command=jobs.command(models.import_translations),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule decode:
    """Translate the dev and test sets."""
    input:
        jobs.inputs(models.decode),
    output:
        directory(f"{ROOT}/translations/{RUN}"),
    log:
        DATA.log(f"decode/{RUN}"),
    wildcard_constraints:
        system=f"(?!(?:{any_of(experiment.given_names)})/){NAME_PATTERN}",
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=requests.search_minutes(models.decode),
        gpu=requests.search_gpus,
        device=requests.search_device,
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
        gpu=requests.search_gpus,
        device=requests.search_device,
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


rule added_metric:
    """Score the translations with one metric of `scoring.metrics`."""
    input:
        jobs.inputs(models.evaluate),
    output:
        directory(f"{ROOT}/metrics/{{metric}}/{RUN}"),
    log:
        DATA.log(f"metrics/{{metric}}/{RUN}"),
    wildcard_constraints:
        metric=any_of(experiment.scoring.added_names),
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=requests.metric_gpus,
        device=experiment.device,
    params:
        command=jobs.command(models.evaluate),
    shell:
        "docmt {params.command:q} --device {resources.device} --threads {threads} 2> {log:q}"
