# From corpora to token ids. docs/preparation.md describes each step.
# A {corpus} is a task's training data, under the task's name, or a language's monolingual data, as mono/<language>.
# One that a system names under its own `train` is <task>/with/<name>. The {part} of a task's ids is train or with/<name>.


rule download:
    """Fetch one file into the cache. Its address stands for its content, so it has no fingerprint."""
    output:
        f"{experiment.downloads}/{{file}}",
    log:
        "<logs>/download/{file}.log",
    wildcard_constraints:
        file=any_of(data.downloads),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=1000,
        runtime=720,
    params:
        url=data.url,
        checksum=data.checksum_option,
    shell:
        "docmt download {params.url:q} {params.checksum:q} --output {output:q} 2> {log:q}"


rule testbed:
    """Generate the English-German testbed."""
    output:
        experiment.data_layout.testbed_files(),
    log:
        "<logs>/testbed.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=data.testbed_sizes,
        sizes=data.testbed_options,
        folder=subpath(output[0], parent=True),
    shell:
        "docmt testbed {params.sizes:q} --output {params.folder:q} 2> {log:q}"


rule documents:
    """Read a dev or test set, or hold one out."""
    input:
        data.corpus_files,
    output:
        "<results>/documents/{task}/{split}.jsonl",
    log:
        "<logs>/documents/{task}/{split}.log",
    wildcard_constraints:
        split=NAME_PATTERN,
    priority: 3
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(120),
    params:
        settings=data.reading_settings,
        selection=data.selection_json,
        folders=data.folder_options,
    shell:
        "docmt prepare documents {params.selection:q} {params.folders:q} --output {output:q} 2> {log:q}"


rule shard:
    """Read training or monolingual corpora, and cut them into shards between documents."""
    input:
        data.corpus_files,
        # A new test set must not train every model again, unless they have seen it. See freshness/selections.py.
        unfingerprinted=data.held_out_files,
    output:
        directory("<results>/shards/{corpus}/raw"),
    log:
        "<logs>/shard/{corpus}.log",
    wildcard_constraints:
        corpus=any_of(data.corpora_in_files),
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(720),
    params:
        settings=data.reading_settings,
        layout={"shards": experiment.shards},
        selection=data.selection_json,
        folders=data.folder_options,
        suites=data.suite_options,
    shell:
        "docmt prepare shard {params.selection:q} {params.folders:q} {params.suites:q}"
        " --shards {params.layout[shards]} --output {output:q} 2> {log:q}"


rule tokenize:
    """Normalise, tokenise, clean and count one shard."""
    input:
        "<results>/shards/{corpus}/raw",
    output:
        directory("<results>/shards/{corpus}/words/{shard}"),
    log:
        "<logs>/tokenize/{corpus}/{shard}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(480),
    params:
        settings=data.tokenizing_settings,
        layout={"shards": experiment.shards},
        cleaning=data.cleaning_json,
    shell:
        "docmt prepare tokenize {input:q} --shard {wildcards.shard} --text {params.settings[text]}"
        " --cleaning {params.cleaning:q} --output {output:q} 2> {log:q}"


rule learn_source_text:
    """Learn the casing, BPE and vocabulary that all tasks from one language share."""
    input:
        data.pretraining_words,
    output:
        directory("<results>/text/source/{language}"),
    log:
        "<logs>/learn_source_text/{language}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=requests.text_minutes(120),
    params:
        settings=data.source_text_settings,
    shell:
        "docmt prepare learn {input:q} --side {params.settings[side]} --merges {params.settings[merges]}"
        " --casing {params.settings[casing]} --output {output:q} 2> {log:q}"


use rule learn_source_text as learn_target_text with:
    input:
        data.training_words,
    output:
        directory("<results>/text/target/{task}"),
    log:
        "<logs>/learn_target_text/{task}.log",
    params:
        settings=data.target_text_settings,


rule encode_mono:
    """Store a language's pre-training text as ids."""
    input:
        words=data.pretraining_words,
        text_model="<results>/text/source/{language}",
    output:
        directory("<results>/ids/mono/{language}"),
    log:
        "<logs>/encode_mono/{language}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=requests.text_minutes(240),
    params:
        settings={"side": "source"},
    shell:
        "docmt prepare encode {input.words:q} --text-model {input.text_model:q} --side {params.settings[side]}"
        " --output {output:q} 2> {log:q}"


use rule encode_mono as encode_train with:
    input:
        words=data.training_words,
        text_model=data.text_model,
    output:
        directory("<results>/ids/{task}/{part}/{side}"),
    log:
        "<logs>/encode_train/{task}/{part}/{side}.log",
    params:
        settings=data.side_settings,


rule encode_dev:
    """Store one side of the dev set as ids."""
    input:
        documents="<results>/documents/{task}/dev.jsonl",
        text_model=data.text_model,
    output:
        directory("<results>/ids/{task}/dev/{side}"),
    log:
        "<logs>/encode_dev/{task}/{side}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        settings=data.side_settings,
        tokenized=data.dev_tokenized_option,
    shell:
        "docmt prepare encode-documents {input.documents:q} {params.tokenized} --text-model {input.text_model:q}"
        " --side {params.settings[side]} --output {output:q} 2> {log:q}"


rule statistics:
    """Count sizes, dropped sentences, and dev and test sentences seen in training."""
    input:
        words=data.training_words,
        pretraining=data.pretraining_words,
        documents=data.dev_and_test,
    output:
        "<results>/statistics/{task}.json",
    log:
        "<logs>/statistics/{task}.log",
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        settings=data.statistics_settings,
        pretokenized=data.pretokenized,
        generated=data.generated_option,
    shell:
        "docmt prepare statistics {input.words:q} --pretraining {input.pretraining:q} --splits {input.documents:q}"
        " --pretokenized {params.pretokenized:q} {params.generated} --output {output:q} 2> {log:q}"


use rule statistics as own_statistics with:
    input:
        words=data.training_words,
        pretraining=[],
        documents=data.dev_and_test,
    output:
        "<results>/statistics/{task}/{part}.json",
    log:
        "<logs>/statistics/{task}/{part}.log",
