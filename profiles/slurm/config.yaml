# snakemake tables --workflow-profile profiles/slurm
# The rules ask for their own memory, time and GPUs. See docs/cluster.md.

# Your site: remove the "#" and fill in the names. Without them, SLURM's defaults apply.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# Only if the GPUs are in a partition of their own:
# set-resources:
#   pretrain: {slurm_partition: my-gpu-partition}
#   train: {slurm_partition: my-gpu-partition}
#   decode: {slurm_partition: my-gpu-partition}
#   probe: {slurm_partition: my-gpu-partition}
#   gpu_metric: {slurm_partition: my-gpu-partition}
#   translate_monolingual: {slurm_partition: my-gpu-partition}
#   decode_outside: {slurm_partition: my-gpu-partition}  # for a chat model that is not served
#   probe_outside: {slurm_partition: my-gpu-partition}

executor: slurm
jobs: 50
local-cores: 2  # for the trivial rules, which stay on the login node
retries: 3  # a training job that ran out of time, or was cancelled or preempted, resumes where it stopped
slurm-requeue: true  # where SLURM puts a preempted job back in the queue, that uses up no retry
keep-going: true
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
