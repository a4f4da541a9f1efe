# From every run's scores to the three CSV files, and from those to the tables and the report.


rule record:
    """Save the resolved config and the package versions."""
    input:
        code=reports.metric_code,
    output:
        "<results>/resolved-config.yaml",
        "<results>/manifest.json",
    log:
        "<logs>/record.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=500,
        runtime=5,
    params:
        settings=reports.record_settings,
        results=reports.folder,
    shell:
        "docmt record {params.settings[config]:q} --output {params.results:q} 2> {log:q}"


rule collect:
    """Gather every run's scores, and test the systems against each other."""
    input:
        record=rules.record.output,
        runs=reports.collected_files,
        statistics=reports.statistics_files,
    output:
        "<results>/scores.csv",
        "<results>/runs.csv",
        "<results>/comparisons.csv",
        "<results>/summary.md",
    log:
        errors="<logs>/collect.log",
        summary="<logs>/summary.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        settings=reports.collect_settings,
        results=reports.folder,
    shell:
        "docmt collect {params.results:q} --runs {params.settings[runs]:q} --pretrained {params.settings[pretrained]:q}"
        " --resamples {params.settings[resamples]} > {log.summary:q} 2> {log.errors:q}"


for table in TABLES:

    rule:
        name:
            f"write_{table}"
        input:
            rules.collect.output,
        output:
            expand("<results>/tables/{file}", file=table_files(table)),
        log:
            f"<logs>/tables/{table}.log",
        localrule: True
        conda:
            "../envs/docmt.yaml"
        resources:
            mem_mb=1000,
            runtime=5,
        params:
            settings={"table": table},
            results=reports.folder,
        shell:
            "docmt table {params.results:q} {params.settings[table]} &> {log:q}"

    rule:
        name:
            table
        input:
            reports.target(table),


rule report:
    """Write the page that holds every table, and the translations side by side."""
    input:
        rules.collect.output,
    output:
        "<results>/report.html",
    log:
        "<logs>/report.log",
    localrule: True
    conda:
        "../envs/docmt.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        settings={},
        results=reports.folder,
    shell:
        "docmt report {params.results:q} &> {log:q}"


rule tables:
    """Every table and figure of both papers, and the report."""
    input:
        reports.target("tables"),
