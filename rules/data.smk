# From corpora to token ids. docs/preparation.md describes each step.


rule download:
    """Fetch one file into the cache."""
    output:
        f"{experiment.downloads}/{{file}}",
    log:
        DATA.log("download/{file}"),
    wildcard_constraints:
        file=any_of(data.downloads),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=720,
    params:
        arguments=data.download_arguments,
    shell:
        "docmt download {params.arguments:q} --output {output:q} 2> {log:q}"


rule testbed:
    """Generate the English-German testbed."""
    output:
        DATA.testbed_files(),
    log:
        DATA.log("testbed"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        arguments=data.testbed_arguments,
    shell:
        "docmt testbed {params.arguments:q} 2> {log:q}"


rule fetch_bert:
    """Copy a BERT checkpoint, so that no later job needs a network."""
    input:
        data.bert_files,
    output:
        directory(DATA.bert("{task}")),
    log:
        DATA.log("fetch_bert/{task}"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        name=data.bert_location,
    shell:
        "docmt fetch-bert {params.name:q} --output {output:q} 2> {log:q}"


rule documents:
    """Read a dev or test set, or hold one out."""
    input:
        data.selection_files,
    output:
        DATA.documents("{task}", "{split}"),
    log:
        DATA.log("documents/{task}/{split}"),
    wildcard_constraints:
        split=NAME_PATTERN,
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        settings=data.selection_settings,
        folders=data.selection_folders,
    shell:
        "docmt prepare documents {params.settings:q} {params.folders:q}"
        " --output {output:q} 2> {log:q}"


rule shard:
    """Read training or monolingual corpora and cut them between documents."""
    input:
        data.selection_files,
    output:
        directory(DATA.raw_shards("{corpus}")),
    log:
        DATA.log("shard/{corpus}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=720,
    params:
        settings=data.selection_settings,
        folders=data.selection_folders,
        shards=experiment.shards,
    shell:
        "docmt prepare shard {params.settings:q} {params.folders:q}"
        " --shards {params.shards} --output {output:q} 2> {log:q}"


rule tokenize:
    """Normalise, tokenise, clean and count one shard."""
    input:
        DATA.raw_shards("{corpus}"),
    output:
        directory(DATA.word_shard("{corpus}", "{shard}")),
    log:
        DATA.log("tokenize/{corpus}/{shard}"),
    wildcard_constraints:
        shard=r"\d+",
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=480,
    params:
        cleaning=data.cleaning_settings,
    shell:
        "docmt prepare tokenize {input:q} --shard {wildcards.shard}"
        " --cleaning {params.cleaning:q} --output {output:q} 2> {log:q}"


rule learn_source_text:
    """Learn the casing, BPE and vocabulary that all tasks from a language share."""
    input:
        data.pretraining_words,
    output:
        directory(DATA.source_text_model("{language}")),
    log:
        DATA.log("learn_source_text/{language}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        options=data.learning_options,
    shell:
        "docmt prepare learn {input:q} --side source {params.options:q}"
        " --output {output:q} 2> {log:q}"


rule learn_target_text:
    """Learn a task's target casing, BPE and vocabulary."""
    input:
        data.training_words,
    output:
        directory(DATA.target_text_model("{task}")),
    log:
        DATA.log("learn_target_text/{task}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        options=data.learning_options,
    shell:
        "docmt prepare learn {input:q} --side target {params.options:q}"
        " --output {output:q} 2> {log:q}"


rule wordpiece_text:
    """Make a text model of BERT's word pieces."""
    input:
        DATA.bert("{task}"),
    output:
        directory(DATA.wordpiece_text_model("{task}")),
    log:
        DATA.log("wordpiece_text/{task}"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        language=data.source_language,
    shell:
        "docmt prepare wordpieces {input:q} --language {params.language}"
        " --output {output:q} 2> {log:q}"


rule encode_mono:
    """Store the pre-training text as ids."""
    input:
        words=data.pretraining_words,
        model=DATA.source_text_model("{language}"),
    output:
        directory(DATA.mono_ids("{language}")),
    log:
        DATA.log("encode_mono/{language}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        "docmt prepare encode {input.words:q} --text-model {input.model:q}"
        " --output {output:q} 2> {log:q}"


rule encode_train:
    """Store one side of the training data as ids."""
    input:
        words=data.training_words,
        model=data.side_text_model,
    output:
        directory(DATA.ids("{task}", "train", "{side}")),
    log:
        DATA.log("encode_train/{task}/{side}"),
    wildcard_constraints:
        side="source|target",
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        "docmt prepare encode {input.words:q} --text-model {input.model:q}"
        " --side {wildcards.side} --output {output:q} 2> {log:q}"


rule encode_train_wordpieces:
    """Store the training source as BERT's ids."""
    input:
        raw=DATA.raw_shards("{task}"),
        words=data.training_words,
        model=DATA.wordpiece_text_model("{task}"),
    output:
        directory(DATA.ids("{task}", "train", "wordpiece")),
    log:
        DATA.log("encode_train/{task}/wordpiece"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=240,
    shell:
        "docmt prepare encode {input.words:q} --text-model {input.model:q}"
        " --raw {input.raw:q} --output {output:q} 2> {log:q}"


rule encode_dev:
    """Store one side of the dev set as ids."""
    input:
        documents=DATA.documents("{task}", "dev"),
        model=data.side_text_model,
    output:
        directory(DATA.ids("{task}", "dev", "{side}")),
    log:
        DATA.log("encode_dev/{task}/{side}"),
    wildcard_constraints:
        side="source|target|wordpiece",
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        options=data.dev_options,
    shell:
        "docmt prepare encode-documents {input.documents:q} {params.options:q}"
        " --text-model {input.model:q} --output {output:q} 2> {log:q}"


rule statistics:
    """Count sizes, dropped sentences, and dev and test sentences seen in training."""
    input:
        train=data.training_words,
        pretraining=data.pretraining_words,
        documents=data.split_documents,
    output:
        DATA.statistics("{task}"),
    log:
        DATA.log("statistics/{task}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        options=data.statistics_options,
    shell:
        "docmt prepare statistics {input.train:q} --pretraining {input.pretraining:q}"
        " {params.options:q} --output {output:q} 2> {log:q}"
