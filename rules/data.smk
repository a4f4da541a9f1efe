"""From corpora to token ids. docs/preparation.md describes each step."""


include: "data_common.smk"


rule download:
    """Fetch one file into the cache."""
    output:
        f"{experiment.downloads}/{{file}}",
    log:
        ROOT + "/logs/download/{file}.log",
    wildcard_constraints:
        file=any_of(DOWNLOAD_FILES),
    params:
        arguments=download_arguments,
    threads: 1
    resources:
        mem_mb=1000,
        runtime=720,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} download {params.arguments:q} --output {output:q} 2> {log:q}"


rule testbed:
    """Generate the English-German testbed."""
    output:
        DATA.testbed_files(),
    log:
        ROOT + "/logs/testbed.log",
    params:
        arguments=testbed_arguments,
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} testbed {params.arguments:q} 2> {log:q}"


rule fetch_bert:
    """Copy a BERT checkpoint, so that no later job needs a network."""
    input:
        bert_files,
    output:
        directory(DATA.bert("{task}")),
    log:
        ROOT + "/logs/fetch_bert/{task}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
    params:
        name=bert_location,
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} fetch-bert {params.name:q} --output {output:q} 2> {log:q}"


rule documents:
    """Read a dev or test set, or hold one out."""
    input:
        selection_files,
    output:
        DATA.documents("{task}", "{split}"),
    log:
        ROOT + "/logs/documents/{task}/{split}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
        split=NAME_PATTERN,
    params:
        settings=selection_settings,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare documents {params.settings:q} {DATA_FOLDERS:q}"
        " --output {output:q} 2> {log:q}"


rule shard:
    """Read training or monolingual corpora and cut them between documents."""
    input:
        selection_files,
    output:
        directory(DATA.raw_shards("{corpus}")),
    log:
        ROOT + "/logs/shard/{corpus}.log",
    wildcard_constraints:
        corpus=CORPUS_PATTERN,
    params:
        settings=selection_settings,
        shards=experiment.shards,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=720,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare shard {params.settings:q} {DATA_FOLDERS:q}"
        " --shards {params.shards} --output {output:q} 2> {log:q}"


rule tokenize:
    """Normalise, tokenise, clean and count one shard."""
    input:
        DATA.raw_shards("{corpus}"),
    output:
        directory(DATA.word_shard("{corpus}", "{shard}")),
    log:
        ROOT + "/logs/tokenize/{corpus}/{shard}.log",
    wildcard_constraints:
        corpus=CORPUS_PATTERN,
        shard=r"\d+",
    params:
        cleaning=cleaning_settings,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=480,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare tokenize {input:q} --shard {wildcards.shard}"
        " --cleaning {params.cleaning:q} --output {output:q} 2> {log:q}"


rule learn_source_text:
    """Learn the casing, BPE and vocabulary that all tasks from a language share."""
    input:
        pretraining_words,
    output:
        directory(DATA.source_text_model("{language}")),
    log:
        ROOT + "/logs/learn_source_text/{language}.log",
    wildcard_constraints:
        language=LANGUAGE_PATTERN,
    params:
        options=learning_options,
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare learn {input:q} --side source {params.options:q}"
        " --output {output:q} 2> {log:q}"


rule learn_target_text:
    """Learn a task's target casing, BPE and vocabulary."""
    input:
        training_words,
    output:
        directory(DATA.target_text_model("{task}")),
    log:
        ROOT + "/logs/learn_target_text/{task}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
    params:
        options=learning_options,
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare learn {input:q} --side target {params.options:q}"
        " --output {output:q} 2> {log:q}"


rule wordpiece_text:
    """Make a text model of BERT's word pieces."""
    input:
        DATA.bert("{task}"),
    output:
        directory(DATA.wordpiece_text_model("{task}")),
    log:
        ROOT + "/logs/wordpiece_text/{task}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
    params:
        language=source_language_of,
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare wordpieces {input:q} --language {params.language}"
        " --output {output:q} 2> {log:q}"


rule encode_mono:
    """Store the pre-training text as ids."""
    input:
        words=pretraining_words,
        model=DATA.source_text_model("{language}"),
    output:
        directory(DATA.mono_ids("{language}")),
    log:
        ROOT + "/logs/encode_mono/{language}.log",
    wildcard_constraints:
        language=LANGUAGE_PATTERN,
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare encode {input.words:q} --text-model {input.model:q}"
        " --output {output:q} 2> {log:q}"


rule encode_train:
    """Store one side of the training data as ids."""
    input:
        words=training_words,
        model=side_text_model,
    output:
        directory(DATA.ids("{task}", "train", "{side}")),
    log:
        ROOT + "/logs/encode_train/{task}/{side}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
        side="source|target",
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare encode {input.words:q} --text-model {input.model:q}"
        " --side {wildcards.side} --output {output:q} 2> {log:q}"


rule encode_train_wordpieces:
    """Store the training source as BERT's ids."""
    input:
        raw=DATA.raw_shards("{task}"),
        words=training_words,
        model=DATA.wordpiece_text_model("{task}"),
    output:
        directory(DATA.ids("{task}", "train", "wordpiece")),
    log:
        ROOT + "/logs/encode_train/{task}/wordpiece.log",
    wildcard_constraints:
        task=TASK_PATTERN,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=240,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare encode {input.words:q} --text-model {input.model:q}"
        " --raw {input.raw:q} --output {output:q} 2> {log:q}"


rule encode_dev:
    """Store one side of the dev set as ids."""
    input:
        documents=DATA.documents("{task}", "dev"),
        model=side_text_model,
    output:
        directory(DATA.ids("{task}", "dev", "{side}")),
    log:
        ROOT + "/logs/encode_dev/{task}/{side}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
        side="source|target|wordpiece",
    params:
        options=dev_options,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare encode-documents {input.documents:q} {params.options:q}"
        " --text-model {input.model:q} --output {output:q} 2> {log:q}"


rule statistics:
    """Count sizes, dropped sentences, and dev and test sentences seen in training."""
    input:
        train=training_words,
        pretraining=pretraining_words,
        documents=split_documents,
    output:
        DATA.statistics("{task}"),
    log:
        ROOT + "/logs/statistics/{task}.log",
    wildcard_constraints:
        task=TASK_PATTERN,
    params:
        options=statistics_options,
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    conda:
        "../envs/docmt.yaml"
    shell:
        "{DOCMT} prepare statistics {input.train:q} --pretraining {input.pretraining:q}"
        " {params.options:q} --output {output:q} 2> {log:q}"
