#!/usr/bin/env bash
# Run the tiny experiment through a one-node SLURM of our own. Check what its jobs ask for, and that they fail
# or resume as they should. Needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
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
AuthInfo=socket=$scratch/munge.socket,cred_expire=10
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
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
JobRequeue=0
MinJobAge=3600
GresTypes=gpu
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=16 RealMemory=1000000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
END
    # Two pretend GPUs, so that the rules' requests reach the scheduler. PyTorch cannot use them.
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

node_is_idle() { [[ $(sinfo --partition=main --noheader --format=%t 2>/dev/null) == idle ]]; }

start_slurm
mkdir "$scratch/work"
cd "$scratch/work"

# SLURM does not keep a job's range of nodes once it runs, so the requests are noted on their way in.
mkdir "$scratch/bin"
cat >"$scratch/bin/sbatch" <<END
#!/bin/sh
printf '%s\n' "\$*" >>"$scratch/requests"
exec $(command -v sbatch) "\$@"
END
chmod +x "$scratch/bin/sbatch"
export PATH=$scratch/bin:$PATH GLOO_SOCKET_IFNAME=lo

model=results/tiny/models/en-de/transformer/seed1
log=results/tiny/logs/train/en-de/transformer/seed1.log
on_cpu=({pretrain,train,decode,probe,gpu_metric}:device=cpu)

cat >length.py <<END
import os

import docmt


class Length(docmt.Metric):
    uses_device = True

    @staticmethod
    def fetch(options):
        assert "SLURM_JOB_ID" not in os.environ
        open("fetched", "w").close()

    def score(self, document, translation):
        assert os.path.exists("fetched")
        return [len(sentence) for sentence in translation]
END

# The transformer never saves by the clock, so it resumes only if a signal made it save.
configure() {
    cat >changes.yaml <<END
gpus: 2
scoring: {metrics: {length: {metric: length.Length}}}
models:
  transformer:
    schedule: {updates: $1, validate_every: 50, patience: null, save_minutes: 1000}
END
}

# start NAME ARGUMENTS... The --slurm options stand in for the accounting database, and shorten the waits.
start() {
    output=$scratch/$1.log
    env --default-signal=INT "$repository/.venv/bin/docmt" run "${@:2}" --workflow-profile slurm \
        --configfile "$repository/tests/tiny.yaml" changes.yaml --jobs 2 --slurm-no-account \
        --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 \
        --seconds-between-status-checks 2 &>"$output" &
    run=$!
}

has_ended() { ! kill -0 "$run" 2>/dev/null; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
said() { grep -q "$1" "$output" || fail "the run did not say \"$1\": $(tail -n 30 "$output")"; }

status_at_end() {
    wait_for 1200 "the run to end" has_ended
    wait "$run" && status=0 || status=$?
    ((status == $1)) || fail "the run ended with $status: $(tail -n 30 "$output")"
}

is_training() {
    ! has_ended || fail "the run stopped early: $(tail -n 30 "$output")"
    grep -qs "^Update" $log && ! grep -qs "stopped by a signal" $log
}

find_training() {
    wait_for 1200 "the transformer to train" is_training
    job=$(squeue --noheader --format="%i %k" | awk '/rule_train_.*transformer/ {print $1}')
}

# interrupt WHAT COMMAND...
interrupt() {
    "${@:2}"
    wait_for 60 "the $1 job to save" grep -q "stopped by a signal" $log
    update=$(grep -om1 "at update [0-9]*" <(grep "stopped by a signal" $log))
    wait_for 600 "the $1 job to resume $update" grep -qsx "Resuming $update" $log
    echo "A $1 job resumed $update."
    find_training
}

cancel() { scancel "$job"; }

preempt() {
    scontrol update PartitionName=main PreemptMode="$1"
    sbatch --quiet --partition=urgent --gpus=2 --output=/dev/null --wrap=true
}

fail_node() {
    scontrol update JobId="$job" Requeue=0
    scontrol update NodeName="$(hostname -s)" State=DOWN Reason=test
    scontrol update NodeName="$(hostname -s)" State=RESUME
}

# asked RULE OPTIONS...
asked() {
    request=$(grep -m1 "rule_$1" "$scratch/requests") || fail "no job of $1 was submitted."
    for option in "${@:2}"; do
        [[ $request == *" $option "* ]] || fail "$1 did not ask for $option: ${request%%--wrap*}"
    done
}

echo "SLURM is up."
configure 1000
start refused $model --retries 0 --default-resources slurm_partition=absent
status_at_end 1
said "failed.*[Ii]nvalid partition"
echo "A job that SLURM refused said why."

start unusable $model --retries 0
status_at_end 1
said "docmt: error: SLURM gave this job a GPU, but PyTorch .* cannot use a GPU here: "
[[ ! -e $model ]] || fail "a job with a GPU trained on the CPU."
echo "A job that could not use its GPUs failed, and said why."

start whole --set-resources "${on_cpu[@]}" probe:runtime=7 --set-threads probe=1
find_training
configure 999 # the jobs to come must not see this
interrupt cancelled cancel
interrupt preempted preempt CANCEL
interrupt stranded fail_node
before=$job
interrupt requeued preempt REQUEUE
[[ $job == "$before" ]] || fail "the requeued job $before was submitted again as $job."
status_at_end 0
said "ended as CANCELLED"
[[ -s results/tiny/scores.csv ]] || fail "there are no scores."
grep -q '"updates": 1000,' $model/run.json || fail "a job read the config that was edited during its run."

asked "train_.*transformer" --nodes=1 --gpus=2 --cpus-per-task=8 "-t 19" --requeue
asked pretrain --nodes=1 --gpus=2 --cpus-per-task=8 "-t 16"
asked decode --gpus=1 --cpus-per-task=4 "-t 16"
asked probe --gpus=1 --cpus-per-task=1 "-t 7"
asked gpu_metric --gpus=1
asked tokenize --cpus-per-task=1 "-t 16"
[[ $request != *--gpus* ]] || fail "tokenize asked for a GPU."
echo "The experiment finished, and its jobs asked for the right nodes, GPUs, CPUs and times."

rm $log
configure 1000000
start stopped $model --set-resources "${on_cpu[@]}"
find_training
kill -INT "$run"
status_at_end 1
wait_for 60 "Ctrl-C to cancel the job" queue_is_empty
configure 1000
submitted=$(wc -l <"$scratch/requests")
start again --set-resources "${on_cpu[@]}"
status_at_end 0
(($(wc -l <"$scratch/requests") == submitted)) || fail "jobs were submitted for results that should have been kept."
echo "Ctrl-C in a retraining kept the earlier model."
echo Passed.
