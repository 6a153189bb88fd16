#!/usr/bin/env bash
# Runs the smoke study locally and through a one-node Slurm on loopback, and compares their tables.
# Needs root, and Debian's slurm-wlm and munge. Further arguments go to both Snakemake runs.
set -euo pipefail

for program in munged mungekey slurmctld slurmd snakemake treevo; do
    command -v "$program" >/dev/null || { echo "$program is not on the PATH." >&2; exit 1; }
done
[ -z "${TREEVO_DATA:-}" ] || export TREEVO_DATA=$(tr : '\n' <<<"$TREEVO_DATA" | xargs -d '\n' realpath | paste -sd:)
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
stop() {
    scancel --user="$(id -un)" 2>/dev/null || true  # SLURM_CONF confines this to our own cluster
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    echo "Logs and results are in $work."
}

export SLURM_CONF=$work/slurm.conf
node=$(hostname -s)
cat >"$SLURM_CONF" <<CONF
ClusterName=treevo
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
MinJobAge=3600
ReturnToService=2
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=16000
PartitionName=local Nodes=$node Default=YES State=UP
CONF
mkdir "$work/state" "$work/spool" "$work/bin"
# The executor clears SLURM_* in a job. Without SLURM_CONF a client would look for another cluster.
for client in sacct sacctmgr sbatch scancel scontrol sinfo squeue srun; do
    printf '#!/bin/sh\nSLURM_CONF="%s" exec "%s" "$@"\n' "$SLURM_CONF" "$(command -v $client)" \
        >"$work/bin/$client"
done
chmod +x "$work"/bin/*
export PATH=$work/bin:$PATH
mungekey --create --keyfile="$work/munge.key"

trap stop EXIT
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>"$work/munge.log" &
daemons+=($!)
for _ in $(seq 50); do [ -S "$work/munge.socket" ] || sleep 0.2; done
slurmctld -D >"$work/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D >"$work/slurmd.log" 2>&1 &
daemons+=($!)
for _ in $(seq 60); do [ "$(sinfo -h -o %T 2>/dev/null)" = idle ] && break || sleep 1; done
sinfo

study() {
    treevo init "$work/$1" >/dev/null
    (cd "$work/$1" && snakemake "${@:2}" --configfile config/smoke.yaml) >"$work/$1.log" 2>&1
}
study cluster --profile profiles/slurm --slurm-status-command squeue --slurm-no-account \
    --slurm-init-seconds-before-status-checks 5 --seconds-between-status-checks 3 "$@"
echo "Slurm completed $(squeue -h --states=COMPLETED | wc -l) jobs."
study local --cores "$(nproc)" "$@"

diff -r --exclude='*time*' --exclude='claims.*' "$work"/{local,cluster}/results/*/tables
echo "All $(ls "$work"/local/results/*/tables | grep -vcE 'time|^claims') table files match."
