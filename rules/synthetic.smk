# Parallel documents from monolingual ones, by back-translation or forward translation. See docs/monolingual.md.

SYNTHETIC = "<results>/synthetic/{task}/{synthetic}"


rule select_monolingual:
    """Choose the documents to translate, without dev, test and suite text, and deal them out to shards."""
    input:
        corpus=synthesis.corpus_files,
        documents=data.dev_and_test,
        suites=synthesis.suite_files,
    output:
        directory(f"{SYNTHETIC}/selected"),
    log:
        "<logs>/select_monolingual/{task}/{synthetic}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=requests.text_minutes(720),
    params:
        settings=synthesis.selecting_settings,
        layout={"shards": experiment.shards},
        selection=synthesis.selection_json,
        sampling=synthesis.sampling_json,
        folders=data.folder_options,
        task=synthesis.task_options,
    shell:
        "docmt synthesize select {params.selection:q} {params.folders:q} --sampling {params.sampling:q}"
        " {params.task:q} --splits {input.documents:q} --shards {params.layout[shards]} --output {output:q} 2> {log:q}"


rule fetch_translator:
    """Convert the published translator that translates them into a model folder."""
    input:
        synthesis.translator_files,
    output:
        directory(f"{SYNTHETIC}/translator"),
    log:
        "<logs>/fetch_translator/{task}/{synthetic}.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        settings=synthesis.translator_settings,
        options=synthesis.fetching_options,
        checkpoint=synthesis.translator_location,
    shell:
        "docmt fetch {params.options:q} --output {output:q} -- {params.checkpoint:q} 2> {log:q}"


rule translate_monolingual:
    """Translate one shard. The cache is not an output, because Snakemake deletes the outputs of a job that fails."""
    input:
        selected=f"{SYNTHETIC}/selected",
        model=synthesis.model_files,
    output:
        f"{SYNTHETIC}/translated/{{shard}}.jsonl",
    log:
        "<logs>/translate_monolingual/{task}/{synthetic}/{shard}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    threads: requests.threads(1)
    resources:
        mem_mb=8000,
        runtime=requests.synthesis_minutes,
        gpu=requests.search_gpus,
        device=requests.search_device,
    params:
        settings=synthesis.translating_settings,
        layout={"shards": experiment.shards},
        translator=synthesis.translator_json,
        languages=synthesis.language_options,
        search=synthesis.search_json,
        model_class=synthesis.model_class_option,
        cache=synthesis.cache_file,
    shell:
        "docmt synthesize translate --translator {params.translator:q} {params.model_class:q} {params.languages:q}"
        " --settings {params.search:q} --selected {input.selected:q} --shard {wildcards.shard}"
        " --cache {params.cache:q} --output {output:q}"
        " --device {resources.device} --threads {threads} 2> {log:q}"


rule filter_synthetic:
    """Drop the bad pairs, count them, and join the shards into one parallel corpus."""
    input:
        selected=f"{SYNTHETIC}/selected",
        shards=synthesis.translated_shards,
        documents=data.dev_and_test,
        suites=synthesis.suite_files,
    output:
        directory(f"{SYNTHETIC}/pairs"),
    log:
        "<logs>/filter_synthetic/{task}/{synthetic}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(240),
    params:
        settings={},
        task=synthesis.task_options,
    shell:
        "docmt synthesize filter {input.shards:q} --selected {input.selected:q} {params.task:q}"
        " --splits {input.documents:q} --output {output:q} 2> {log:q}"


rule shard_synthetic:
    """Cut that corpus into shards. From here on it is prepared like any other."""
    input:
        f"{SYNTHETIC}/pairs",
    output:
        directory("<results>/shards/{task}/with/{synthetic}/raw"),
    log:
        "<logs>/shard/{task}/with/{synthetic}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(720),
    params:
        settings={},
        layout={"shards": experiment.shards},
        selection=synthesis.pairs_json,
    shell:
        "docmt prepare shard {params.selection:q} --data-root {input:q} --shards {params.layout[shards]}"
        " --output {output:q} 2> {log:q}"
