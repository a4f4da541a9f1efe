# A backbone as a model folder, and a task's text in its ids.

BACKBONE_IDS = DATA.task_ids("{task}", "{backbone}")


rule fetch_backbone:
    """Make a model folder of a backbone, so that no later job needs a network."""
    input:
        data.backbone_files,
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
        arguments=data.backbone_arguments,
    shell:
        "docmt fetch --output {output:q} {params.arguments:q} 2> {log:q}"


rule encode_for_backbone:
    """Store training or monolingual text as a backbone's ids."""
    input:
        unpack(data.backbone_text_inputs),
    output:
        directory(f"{BACKBONE_IDS}/{{part}}"),
    log:
        DATA.log("encode_for_backbone/{task}/{backbone}/{part}"),
    wildcard_constraints:
        part="train/source|train/target|mono",
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        side=data.side_of_part,
    shell:
        "docmt prepare encode {input.words:q} --text-model {input.model:q}"
        " --raw {input.raw:q} --side {params.side} --output {output:q} 2> {log:q}"


use rule encode_dev as encode_dev_for_backbone with:
    output:
        directory(f"{BACKBONE_IDS}/dev/{{side}}"),
    log:
        DATA.log("encode_for_backbone/{task}/{backbone}/dev/{side}"),
