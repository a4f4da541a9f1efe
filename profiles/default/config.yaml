# Snakemake's options for one machine. They apply unless --workflow-profile names another folder.
cores: all
rerun-incomplete: true
show-failed-logs: true
