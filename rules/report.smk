# The tidy files, and the tables and the report that are views of them.


rule record:
    """Save the resolved config and the package versions."""
    input:
        jobs.inputs(views.record),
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
        command=jobs.command(views.record),
    shell:
        "docmt {params.command:q} 2> {log:q}"


rule collect:
    """Gather every run's scores, and test the systems against each other."""
    input:
        jobs.inputs(views.collect),
    output:
        [f"{ROOT}/{file}" for file in TIDY],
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
        command=jobs.command(views.collect),
    shell:
        "docmt {params.command:q} > {log.summary:q} 2> {log.errors:q}"


for table in TABLES:

    rule:
        name:
            f"write_{table}"
        input:
            jobs.inputs(views.table, name=table),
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
            command=jobs.command(views.table, name=table),
        shell:
            "docmt {params.command:q} &> {log:q}"

    rule:
        name:
            table
        input:
            jobs.target(table),


rule report:
    """Write the page that holds everything."""
    input:
        jobs.inputs(views.report),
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
        command=jobs.command(views.report),
    shell:
        "docmt {params.command:q} &> {log:q}"


rule tables:
    """Every table and figure of both papers, and the report."""
    input:
        jobs.target("tables"),
