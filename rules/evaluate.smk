# From a trained model to its scores.


rule decode:
    """Translate the dev and test sets."""
    input:
        model=f"{ROOT}/models/{RUN}",
        documents=data.split_documents,
    output:
        directory(f"{ROOT}/translations/{RUN}"),
    log:
        DATA.log(f"decode/{RUN}"),
    conda:
        "../envs/docmt.yaml"
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=models.one_gpu,
        device=experiment.device,
    params:
        arguments=models.decoding_arguments,
    shell:
        "docmt decode {input.model:q} {params.arguments:q} --output {output:q}"
        " --device {resources.device} --threads {threads} 2> {log:q}"


rule probe:
    """Measure context gains and contrastive accuracy."""
    input:
        model=f"{ROOT}/models/{RUN}",
        documents=data.split_documents,
        suites=models.suite_files,
    output:
        directory(f"{ROOT}/probes/{RUN}"),
    log:
        DATA.log(f"probe/{RUN}"),
    conda:
        "../envs/docmt.yaml"
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=models.one_gpu,
        device=experiment.device,
    params:
        arguments=models.probing_arguments,
    shell:
        "docmt probe {input.model:q} {params.arguments:q} --output {output:q}"
        " --device {resources.device} --threads {threads} 2> {log:q}"


rule evaluate:
    """Score the translations."""
    input:
        translations=f"{ROOT}/translations/{RUN}",
        documents=data.split_documents,
        text=DATA.target_text_model("{task}"),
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
        arguments=models.scoring_arguments,
    shell:
        "docmt evaluate --translations {input.translations:q} {params.arguments:q}"
        " --text-model {input.text:q} --output {output:q} 2> {log:q}"
