# The tidy files, and the tables and the report that are views of them.

TIDY = [f"{ROOT}/{name}.csv" for name in ("scores", "runs", "comparisons")]


rule record:
    """Save the resolved config and the package versions."""
    output:
        f"{ROOT}/resolved-config.yaml",
        f"{ROOT}/manifest.json",
    log:
        DATA.log("record"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        config=targets.resolved_config,
        results=targets.results_folder,
    shell:
        "docmt record {params.config:q} --output {params.results} 2> {log:q}"


rule collect:
    """Gather every run's scores, and test the systems against each other."""
    input:
        rules.record.output,
        targets.collected_folders,
        [DATA.statistics(task) for task in experiment.tasks],
    output:
        TIDY,
        f"{ROOT}/summary.md",
    log:
        errors=DATA.log("collect"),
        summary=DATA.log("summary"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        arguments=targets.collecting_arguments,
        results=targets.results_folder,
    shell:
        "docmt collect {params.results} {params.arguments:q} > {log.summary:q} 2> {log.errors:q}"


for table in TABLES:

    rule:
        name:
            f"write_{table}"
        input:
            TIDY,
        output:
            [f"{ROOT}/tables/{file}" for file in table_files(table)],
        log:
            DATA.log(f"tables/{table}"),
        localrule: True
        conda:
            "../envs/docmt.yaml"
        threads: 1
        resources:
            mem_mb=1000,
            runtime=5,
        params:
            table=table,
            results=targets.results_folder,
        shell:
            "docmt table {params.results} {params.table} 2> {log:q}"

    rule:
        name:
            table
        input:
            targets.files_of(table),


rule report:
    """Write the page that holds everything."""
    input:
        TIDY,
    output:
        f"{ROOT}/report.html",
    log:
        DATA.log("report"),
    localrule: True
    conda:
        "../envs/docmt.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        results=targets.results_folder,
    shell:
        "docmt report {params.results} 2> {log:q}"


rule tables:
    """Every table and figure of both papers, and the report."""
    input:
        targets.files_of("tables"),
