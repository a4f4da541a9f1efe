# From a trained model, or from another tool's files, to scores.


rule import_translations:
    """Line another tool's output up with the dev and test sets."""
    input:
        files=evaluation.given_translations,
        documents=evaluation.documents,
    output:
        directory("<results>/translations/{task}/{system}/seed{seed}"),
    log:
        "<logs>/import_translations/{task}/{system}/seed{seed}.log",
    wildcard_constraints:
        system=any_of(evaluation.outside_systems(with_translator=False)),
    priority: 3
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        settings=evaluation.import_settings,
        translations=evaluation.translations_json,
        language=evaluation.target_language,
        pretokenized=evaluation.pretokenized,
        data_root=evaluation.data_root_option,
    shell:
        "docmt import-translations --translations {params.translations:q} --target-language {params.language:q}"
        " {params.data_root:q} --splits {input.documents:q} --pretokenized {params.pretokenized:q}"
        " --output {output:q} 2> {log:q}"


rule decode:
    """Translate the dev and test sets."""
    input:
        model=evaluation.model,
        documents=evaluation.documents,
    output:
        directory("<results>/translations/{task}/{system}/seed{seed}"),
    log:
        "<logs>/decode/{task}/{system}/seed{seed}.log",
    wildcard_constraints:
        system=f"(?!(?:{any_of(experiment.given_names)})/){NAME_PATTERN}",
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=requests.search_minutes,
        gpu=requests.search_gpus,
        device=requests.search_device,
    params:
        settings=evaluation.decode_settings,
        search=evaluation.search_json,
        model_class=evaluation.model_class_option,
        pretokenized=evaluation.pretokenized,
    shell:
        "docmt decode {input.model:q} {params.model_class:q} --settings {params.search:q}"
        " --splits {input.documents:q} --pretokenized {params.pretokenized:q} --output {output:q}"
        " --device {resources.device} --threads {threads} 2> {log:q}"


rule probe:
    """Measure context gains, and accuracy on the contrastive suites."""
    input:
        model=evaluation.model,
        suites=evaluation.suite_files,
        documents=evaluation.documents,
    output:
        directory("<results>/probes/{task}/{system}/seed{seed}"),
    log:
        "<logs>/probe/{task}/{system}/seed{seed}.log",
    wildcard_constraints:
        system=f"(?!(?:{any_of(experiment.given_names)})/){NAME_PATTERN}",
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=requests.search_minutes,
        gpu=requests.search_gpus,
        device=requests.search_device,
    params:
        settings=evaluation.probe_settings,
        search=evaluation.search_json,
        model_class=evaluation.model_class_option,
        pretokenized=evaluation.pretokenized,
        suites=evaluation.named_suites,
        generated_items=evaluation.generated_items,
    shell:
        "docmt probe {input.model:q} {params.model_class:q} --settings {params.search:q}"
        " --splits {input.documents:q} --pretokenized {params.pretokenized:q} --suites {params.suites:q}"
        " --gain-sentences {params.settings[gain_sentences]} --generated-items {params.generated_items}"
        " --output {output:q} --device {resources.device} --threads {threads} 2> {log:q}"


rule decode_outside:
    """Translate the test sets with a chat model, or with another translator that is not trained here."""
    input:
        translator=evaluation.translator_files,
        documents=evaluation.documents,
    output:
        directory("<results>/translations/{task}/{system}/seed{seed}"),
    log:
        "<logs>/decode_outside/{task}/{system}/seed{seed}.log",
    wildcard_constraints:
        system=any_of(evaluation.outside_systems(with_translator=True)),
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=16000,
        runtime=480,
        gpu=evaluation.if_model_runs(requests.search_gpus, 0),
        device=evaluation.if_model_runs(requests.search_device, "cpu"),
    params:
        settings=evaluation.translator_settings,
        translator=evaluation.translator_option,
        search=evaluation.search_json,
        languages=evaluation.language_options,
    shell:
        "docmt decode-outside {params.translator:q} --settings {params.search:q} {params.languages:q}"
        " --splits {input.documents:q} --output {output:q} --device {resources.device} --threads {threads} 2> {log:q}"


rule probe_outside:
    """Score such a translator, or another tool's files, on the suites."""
    input:
        translator=evaluation.translator_files,
        translations=evaluation.suite_translations,
        suites=evaluation.suite_files,
    output:
        directory("<results>/probes/{task}/{system}/seed{seed}"),
    log:
        "<logs>/probe_outside/{task}/{system}/seed{seed}.log",
    wildcard_constraints:
        system=any_of(experiment.given_names),
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=16000,
        runtime=480,
        gpu=evaluation.if_model_runs(requests.search_gpus, 0),
        device=evaluation.if_model_runs(requests.search_device, "cpu"),
    params:
        settings=evaluation.outside_probe_settings,
        translator=evaluation.translator_option,
        search=evaluation.search_json,
        languages=evaluation.language_options,
        translations=evaluation.suite_translations_json,
        data_root=evaluation.data_root_option,
        suites=evaluation.named_suites,
    shell:
        "docmt probe-outside {params.translator:q} --settings {params.search:q} {params.languages:q}"
        " --translations {params.translations:q} {params.data_root:q} --suites {params.suites:q}"
        " --generated-items {params.settings[generated_items]}"
        " --output {output:q} --device {resources.device} --threads {threads} 2> {log:q}"


rule evaluate:
    """Score the translations with the standard metrics."""
    input:
        translations="<results>/translations/{task}/{system}/seed{seed}",
        text_model=evaluation.text_model,
        documents=evaluation.documents,
        files=evaluation.scoring_files,
    output:
        directory("<results>/scores/{task}/{system}/seed{seed}"),
    log:
        "<logs>/evaluate/{task}/{system}/seed{seed}.log",
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings=evaluation.scoring_settings,
        scoring=evaluation.scoring_json,
        target=evaluation.target_option,
        pretokenized=evaluation.pretokenized,
    shell:
        "docmt evaluate --translations {input.translations:q} {params.target:q}"
        " --splits {input.documents:q} --pretokenized {params.pretokenized:q} --settings {params.scoring:q}"
        " --output {output:q} 2> {log:q}"


rule fetch_metric:
    """Download a metric's model into the Hugging Face cache as the run starts, so that no node needs a network."""
    output:
        temp(touch("<results>/metrics/{metric}/fetched")),
    log:
        "<logs>/fetch_metric/{metric}.log",
    wildcard_constraints:
        metric=any_of(experiment.scoring.added_names),
    priority: 3
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        scoring=evaluation.scoring_json,
    shell:
        "docmt fetch-metric --settings {params.scoring:q} 2> {log:q}"


rule added_metric:
    """Score the translations with one metric of `scoring.metrics`, so that adding another does not repeat it."""
    input:
        translations="<results>/translations/{task}/{system}/seed{seed}",
        text_model=evaluation.text_model,
        documents=evaluation.documents,
        files=evaluation.scoring_files,
        code=evaluation.metric_code,
        unfingerprinted=evaluation.metric_fetched,
    output:
        directory("<results>/metrics/{metric}/{task}/{system}/seed{seed}"),
    log:
        "<logs>/metrics/{metric}/{task}/{system}/seed{seed}.log",
    wildcard_constraints:
        metric=any_of(evaluation.added_metrics(uses_device=False)),
    conda:
        "../envs/docmt.yaml"
    threads: experiment.threads
    resources:
        mem_mb=8000,
        runtime=120,
        device="cpu",
    params:
        settings=evaluation.scoring_settings,
        scoring=evaluation.scoring_json,
        target=evaluation.target_option,
        pretokenized=evaluation.pretokenized,
    shell:
        "docmt evaluate --metrics {wildcards.metric:q} --translations {input.translations:q}"
        " {params.target:q} --splits {input.documents:q} --pretokenized {params.pretokenized:q}"
        " --settings {params.scoring:q} --output {output:q} --device {resources.device} --threads {threads} 2> {log:q}"


# A rule of its own, so that a profile can send it to the GPU partition.
use rule added_metric as gpu_metric with:
    wildcard_constraints:
        metric=any_of(evaluation.added_metrics(uses_device=True)),
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=120,
        gpu=requests.gpus(1),
        device=experiment.device,
