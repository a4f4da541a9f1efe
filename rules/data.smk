# From corpora to token ids. docs/preparation.md describes each step.

BACKBONE_IDS = DATA.task_ids("{task}", "{backbone}")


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
    input:
        jobs.inputs(data.testbed),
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
        command=jobs.command(data.testbed),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule fetch_bert:
    """Copy a BERT checkpoint, so that no later job needs a network."""
    input:
        jobs.inputs(data.fetch_bert),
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
        command=jobs.command(data.fetch_bert),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule fetch_backbone:
    """Make a model folder of a backbone, likewise."""
    input:
        jobs.inputs(data.fetch_backbone),
    output:
        directory(DATA.backbone("{task}", "{backbone}")),
    log:
        DATA.log("fetch_backbone/{task}/{backbone}"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        command=jobs.command(data.fetch_backbone),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule documents:
    """Read a dev or test set, or hold one out."""
    input:
        jobs.inputs(data.documents),
    output:
        DATA.documents("{task}", "{split}"),
    log:
        DATA.log("documents/{task}/{split}"),
    wildcard_constraints:
        split=NAME_PATTERN,
    priority: 3
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(120, data.documents),
    params:
        command=jobs.command(data.documents),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule shard:
    """Read training or monolingual corpora and cut them between documents."""
    input:
        jobs.inputs(data.shard),
    output:
        directory(DATA.raw_shards("{corpus}")),
    log:
        DATA.log("shard/{corpus}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(720, data.shard),
    params:
        command=jobs.command(data.shard),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule tokenize:
    """Normalise, tokenise, clean and count one shard."""
    input:
        jobs.inputs(data.tokenize),
    output:
        directory(DATA.word_shard("{corpus}", "{shard}")),
    log:
        DATA.log("tokenize/{corpus}/{shard}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=requests.text_minutes(480),
    params:
        command=jobs.command(data.tokenize),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule learn_source_text:
    """Learn the text model that all tasks from a language share, or a task's target one."""
    input:
        jobs.inputs(data.source_text),
    output:
        directory(DATA.source_text_model("{language}")),
    log:
        DATA.log("learn_source_text/{language}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=requests.text_minutes(120),
    params:
        command=jobs.command(data.source_text),
    shell:
        "docmt {params.command:q} 2> {log:q}"


use rule learn_source_text as learn_target_text with:
    input:
        jobs.inputs(data.target_text),
    output:
        directory(DATA.target_text_model("{task}")),
    log:
        DATA.log("learn_target_text/{task}"),
    params:
        command=jobs.command(data.target_text),


rule wordpiece_text:
    """Make a text model of BERT's word pieces."""
    input:
        jobs.inputs(data.wordpiece_text),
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
        command=jobs.command(data.wordpiece_text),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule encode_mono:
    """Store pre-training text, or one side of the training data, as ids."""
    input:
        jobs.inputs(data.encode_mono),
    output:
        directory(DATA.mono_ids("{language}")),
    log:
        DATA.log("encode_mono/{language}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=requests.text_minutes(240),
    params:
        command=jobs.command(data.encode_mono),
    shell:
        "docmt {params.command:q} 2> {log:q}"


use rule encode_mono as encode_train with:
    input:
        jobs.inputs(data.encode, split="train"),
    output:
        directory(DATA.ids("{task}", "train", "{side}")),
    log:
        DATA.log("encode_train/{task}/{side}"),
    wildcard_constraints:
        side="source|target",
    params:
        command=jobs.command(data.encode, split="train"),


use rule encode_mono as encode_train_wordpieces with:
    input:
        jobs.inputs(data.encode, split="train", side="wordpiece"),
    output:
        directory(DATA.ids("{task}", "train", "wordpiece")),
    log:
        DATA.log("encode_train/{task}/wordpiece"),
    params:
        command=jobs.command(data.encode, split="train", side="wordpiece"),


use rule encode_mono as encode_mono_for_backbone with:
    input:
        jobs.inputs(data.encode_mono_on),
    output:
        directory(f"{BACKBONE_IDS}/mono"),
    log:
        DATA.log("encode_mono/{task}/{backbone}"),
    params:
        command=jobs.command(data.encode_mono_on),


use rule encode_mono as encode_train_for_backbone with:
    input:
        jobs.inputs(data.encode, split="train"),
    output:
        directory(f"{BACKBONE_IDS}/train/{{side}}"),
    log:
        DATA.log("encode_train/{task}/{backbone}/{side}"),
    params:
        command=jobs.command(data.encode, split="train"),


rule encode_dev:
    """Store one side of the dev set as ids."""
    input:
        jobs.inputs(data.encode, split="dev"),
    output:
        directory(DATA.ids("{task}", "dev", "{side}")),
    log:
        DATA.log("encode_dev/{task}/{side}"),
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        command=jobs.command(data.encode, split="dev"),
    shell:
        "docmt {params.command:q} 2> {log:q}"


use rule encode_dev as encode_dev_for_backbone with:
    input:
        jobs.inputs(data.encode, split="dev"),
    output:
        directory(f"{BACKBONE_IDS}/dev/{{side}}"),
    log:
        DATA.log("encode_dev/{task}/{backbone}/{side}"),
    params:
        command=jobs.command(data.encode, split="dev"),


rule statistics:
    """Count sizes, dropped sentences, and dev and test sentences seen in training."""
    input:
        jobs.inputs(data.statistics),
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
        command=jobs.command(data.statistics),
    shell:
        "docmt {params.command:q} 2> {log:q}"
