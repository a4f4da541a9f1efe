#!/usr/bin/env bash
# Run the tiny experiment through a one-node SLURM of our own, cancel one training job midway, and
# check that it resumes. Needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)

fail() {
    echo "slurm-test: $*" >&2
    exit 1
}

# In namespaces of their own the daemons are reachable from nowhere else, and end with this script.
if [[ ${1:-} != --inside ]]; then
    ((EUID == 0)) || fail "needs root, to start SLURM in its own namespaces."
    for program in slurmctld slurmd sbatch munged ip; do
        command -v $program >/dev/null ||
            fail "$program is missing. Run: apt-get install slurmctld slurmd slurm-client munge iproute2"
    done
    scratch=$(mktemp -d)
    unshare --net --mount --pid --mount-proc --kill-child bash "$0" --inside "$scratch" ||
        fail "failed; the logs are in $scratch"
    rm -rf "$scratch"
    exit
fi
scratch=$2
trap 'exit 130' INT TERM

start_slurm() {
    ip link set lo up
    # With loopback alone, SLURM cannot resolve even 127.0.0.1.
    ip link add veth0 type veth peer name veth1
    ip address add 192.0.2.1/24 dev veth0
    ip link set veth0 up
    ip link set veth1 up

    mkdir "$scratch"/{etc,state,spool}
    cat >"$scratch/etc/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=1000000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
END
    # Two pretend GPUs, so that the rules' requests reach the scheduler. The jobs find none and use the CPU.
    mknod "$scratch/gpu0" c 1 3
    mknod "$scratch/gpu1" c 1 5
    echo "Name=gpu File=$scratch/gpu[0-1]" >"$scratch/etc/gres.conf"
    mount --bind "$scratch/etc" /etc/slurm # job steps drop SLURM_CONF
    unset "${!SLURM_@}"

    (umask 077 && head -c 128 /dev/urandom >"$scratch/munge.key")
    munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
        --pid-file="$scratch/munged.pid" --seed-file="$scratch/munge.seed" &>"$scratch/munged.log" &
    wait_for 30 "munged" test -S "$scratch/munge.socket"
    slurmctld -D &>"$scratch/slurmctld.log" &
    slurmd -D &>"$scratch/slurmd.log" &
    wait_for 60 "SLURM" node_is_idle
}

# wait_for SECONDS WHAT COMMAND...
wait_for() {
    local deadline=$((SECONDS + $1))
    until "${@:3}"; do
        ((SECONDS < deadline)) || fail "waited $1 seconds for $2."
        sleep 0.2
    done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

start_slurm
mkdir "$scratch/work"
cd "$scratch/work"

# One job trains for longer and never saves by the clock, so it resumes only if the signal made it save.
cat >longer.yaml <<END
models:
  transformer:
    schedule: {updates: 1500, validate_every: 100, patience: null, save_minutes: 1000}
END
# The --slurm options stand in for the accounting database, and shorten the waits.
"$repository/.venv/bin/snakemake" --snakefile "$repository/Snakefile" \
    --configfile "$repository/tests/tiny.yaml" longer.yaml --workflow-profile "$repository/profiles/slurm" \
    --slurm-no-account --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 \
    --seconds-between-status-checks 2 &>"$scratch/snakemake.log" &
workflow=$!

log=results/tiny/logs/train/en-de/transformer/seed1.log
training_began() {
    kill -0 $workflow 2>/dev/null || fail "Snakemake stopped early: $(tail -n 30 "$scratch/snakemake.log")"
    grep -qs "^Update" $log
}
echo "SLURM is up. Waiting for the transformer to train."
wait_for 1200 "training to begin" training_began
job=$(squeue --noheader --format="%i %k" | awk '/rule_train_.*transformer/ {print $1}')
[[ $job ]] || fail "the training job is not in the queue."
[[ $(squeue --noheader --jobs="$job" --Format=tres-per-job) == *gpu* ]] || fail "job $job asked for no GPU."
scancel "$job"
echo "Cancelled job $job. Waiting for the workflow to end."

wait $workflow || fail "Snakemake failed: $(tail -n 30 "$scratch/snakemake.log")"
grep "^Resuming at update" $log || fail "the cancelled job started afresh."
[[ -s results/tiny/scores.csv ]] || fail "there are no scores."
squeue --noheader --states=all --format=%T | sort | uniq -c
echo "Passed: the cancelled job resumed, and the experiment finished."
