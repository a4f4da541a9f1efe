# Snakemake's options for one machine. They apply unless --workflow-profile names another folder.
cores: all
rerun-incomplete: true
show-failed-logs: true
max-checksum-file-size: 100GB  # a corpus with a new date but the same bytes reruns nothing
