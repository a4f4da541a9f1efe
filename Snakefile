# docmt: from raw documents to tables. `snakemake --cores all` runs the demo in config.yaml.


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/published.smk"
include: "rules/synthetic.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


rule all:
    """Train and score the configured systems."""
    default_target: True
    input:
        reports.target("all"),


onstart:
    session.start()
    data.selections.save()


onerror:
    session.stop()


onsuccess:
    session.stop()
    session.print_summary()
