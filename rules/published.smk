# Published checkpoints, and the training data in their own vocabularies. A backbone is a translator that a system
# starts from, and BERT is an encoder. Both are fetched on the machine that runs Snakemake, so no node needs a network.

ENCODER = "<results>/bert/{task}"


rule fetch_backbone:
    """Convert a published translator into a model folder."""
    input:
        data.backbone_files,
    output:
        directory("<results>/backbones/{task}/{backbone}"),
    log:
        "<logs>/fetch_backbone/{task}/{backbone}.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        settings=data.backbone_settings,
        languages=data.language_options,
        checkpoint=data.backbone_location,
    shell:
        "docmt fetch {params.languages:q} --output {output:q} -- {params.checkpoint:q} 2> {log:q}"


rule encode_train_for_backbone:
    """Store one side of the training data as a backbone's ids. Its tokenizer reads the raw text."""
    input:
        words=data.training_words,
        raw=data.training_raw,
        text_model="<results>/backbones/{task}/{backbone}",
    output:
        directory("<results>/ids/{task}/on/{backbone}/{part}/{side}"),
    log:
        "<logs>/encode_train/{task}/{backbone}/{part}/{side}.log",
    priority: 2
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=requests.text_minutes(240),
    params:
        settings=data.side_settings,
    shell:
        "docmt prepare encode {input.words:q} --raw {input.raw:q} --text-model {input.text_model:q}"
        " --side {params.settings[side]} --output {output:q} 2> {log:q}"


use rule encode_train_for_backbone as encode_mono_for_backbone with:
    input:
        unpack(data.backbone_pretraining_text),
        text_model="<results>/backbones/{task}/{backbone}",
    output:
        directory("<results>/ids/{task}/on/{backbone}/mono"),
    log:
        "<logs>/encode_mono/{task}/{backbone}.log",
    params:
        settings={"side": "source"},


use rule encode_dev as encode_dev_for_backbone with:
    input:
        documents="<results>/documents/{task}/dev.jsonl",
        text_model="<results>/backbones/{task}/{backbone}",
    output:
        directory("<results>/ids/{task}/on/{backbone}/dev/{side}"),
    log:
        "<logs>/encode_dev/{task}/{backbone}/{side}.log",


rule fetch_bert:
    """Copy a task's BERT checkpoint."""
    input:
        data.encoder_files,
    output:
        directory(ENCODER),
    log:
        "<logs>/fetch_bert/{task}.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings=data.encoder_settings,
        checkpoint=data.encoder_location,
    shell:
        "docmt fetch-bert --output {output:q} -- {params.checkpoint:q} 2> {log:q}"


rule wordpiece_text:
    """Store BERT's WordPiece tokenizer."""
    input:
        ENCODER,
    output:
        directory("<results>/text/wordpiece/{task}"),
    log:
        "<logs>/wordpiece_text/{task}.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=data.wordpiece_settings,
    shell:
        "docmt prepare wordpieces {input:q} --language {params.settings[language]:q} --output {output:q} 2> {log:q}"


use rule encode_train_for_backbone as encode_train_wordpieces with:
    input:
        words=data.training_words,
        raw=data.training_raw,
        text_model="<results>/text/wordpiece/{task}",
    output:
        directory("<results>/ids/{task}/{part}/wordpiece"),
    log:
        "<logs>/encode_train/{task}/{part}/wordpiece.log",
    params:
        settings={"side": "source"},


use rule encode_dev as encode_dev_wordpieces with:
    input:
        documents="<results>/documents/{task}/dev.jsonl",
        text_model="<results>/text/wordpiece/{task}",
    output:
        directory("<results>/ids/{task}/dev/wordpiece"),
    log:
        "<logs>/encode_dev/{task}/wordpiece.log",
    params:
        settings={"side": "source"},
        tokenized=data.dev_tokenized_option,
