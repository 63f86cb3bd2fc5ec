#!/usr/bin/env bash
# Runs a command beside a throwaway Slurm cluster of two nodes, n1 and n2, on loopback.
#
#   sudo -E tests/slurm-cluster.sh cargo test -- --ignored needs_slurm
#
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster has a network and
# processes of its own, so nothing can reach it and nothing of it outlives the command. The command finds the
# cluster's configuration, logs and pid files beside $SLURM_CONF.
set -euo pipefail

if [ $$ != 1 ]; then
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    # The cluster's daemons end with the first process of their namespace, which is the rest of this script.
    SLURM_CONF=$home/slurm.conf unshare --net --pid --fork --kill-child --mount-proc "$0" "${@:?name a command}"
    exit
fi
export PATH=$PATH:/usr/sbin

ip link set lo up
# The resolver gives Slurm no address at all while 127.0.0.1 is the only one.
ip address add 192.0.2.1/32 dev lo

home=$(dirname "$SLURM_CONF")
chmod 755 "$home"
mkdir "$home"/{state,n1,n2}
cat > "$SLURM_CONF" << END
ClusterName=throwaway
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmctldPidFile=$home/slurmctld.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdSpoolDir=$home/%n
SlurmdPidFile=$home/%n.pid
SlurmdLogFile=$home/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MaxArraySize=4
SlurmdTimeout=10
ReturnToService=2
KillWait=5
NodeName=n1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=17001 CPUs=1 RealMemory=16000
NodeName=n2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=17002 CPUs=1 RealMemory=16000
PartitionName=main Nodes=n1,n2 Default=YES
END

mungekey --create --keyfile "$home/munge.key"
munged --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
    --pid-file "$home/munge.pid" --log-file "$home/munge.log" --seed-file "$home/munge.seed"
slurmctld
slurmd -N n1
slurmd -N n2
until [ "$(sinfo --noheader --partition main --states idle --format %D)" = 2 ]; do
    if [ $SECONDS -gt 60 ]; then
        tail "$home"/*.log >&2
        exit 1
    fi
    sleep 0.2
done

"$@"
