"""A real Slurm of two nodes on this machine, in a network namespace of its own."""
import getpass
import signal
import subprocess
import time
from pathlib import Path

from .tool import wait_for

NODES = ("n1", "n2")
WITH_SBIN = "PATH=$PATH:/usr/sbin:/sbin;"
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/linear
MpiDefault=none
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdTimeout=10
KillWait=5
ReturnToService=2
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmctldLogFile={folder}/controller.log
SlurmdSpoolDir={folder}/%n
SlurmdPidFile={folder}/%n.pid
SlurmdLogFile={folder}/%n.log
NodeName=n1 NodeHostname=n1 NodeAddr=127.0.0.1 Port=17001 CPUs=1
NodeName=n2 NodeHostname=n2 NodeAddr=127.0.0.1 Port=17002 CPUs=1
PartitionName=all Nodes=n1,n2 Default=YES State=UP
"""


def why_not():
    """Returns why no cluster can be started here, or None."""
    if subprocess.run(["unshare", "--net", "--pid", "--fork", "--mount-proc", "true"], capture_output=True).returncode:
        return "this machine refuses new namespaces to this user"
    return None


class Cluster:
    """Each daemon is the first process of a PID namespace, so all that it has started dies with it."""

    def __init__(self, folder):
        self.folder = Path(folder)
        for name in ("state", *NODES):
            (self.folder / name).mkdir()
        (self.folder / "slurm.conf").write_text(CONFIGURATION.format(folder=self.folder, user=getpass.getuser()))
        # Slurm finds no address for a name while the loopback device has only 127.0.0.1.
        network = f"{WITH_SBIN} ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo up && exec cat"
        self.network = subprocess.Popen(["unshare", "--net", "sh", "-c", network], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        assert self.network.stdout.readline() == b"up\n"
        self.prefix = ["nsenter", f"--net=/proc/{self.network.pid}/ns/net", "env",
                       f"SLURM_CONF={self.folder}/slurm.conf"]
        self.daemons = {}
        self.start("controller", "exec slurmctld -D")
        for node in NODES:
            self.start_node(node)

    def start(self, name, script):
        isolated = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--uts"]
        self.daemons[name] = subprocess.Popen([*self.prefix, *isolated, "sh", "-c", f"{WITH_SBIN} {script}"],
                                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                              stderr=subprocess.DEVNULL)

    def start_node(self, node, cpu=None):
        """The node has a host name of its own, and may claim another model of CPU."""
        disguise = ""
        if cpu:
            (self.folder / f"{node}.cpuinfo").write_text(f"processor\t: 0\nmodel name\t: {cpu}\n")
            disguise = f"mount --bind {self.folder}/{node}.cpuinfo /proc/cpuinfo;"
        # The shell stays, to reap what the jobs leave behind.
        self.start(node, f"hostname {node}; {disguise} slurmd -D -b -N {node} & wait")
        wait_for(lambda: self.state_of(node) == "idle")

    def kill(self, name):
        """Ends a daemon and all its processes at once, as a loss of power would."""
        daemon = self.daemons.pop(name)
        daemon.send_signal(signal.SIGKILL)
        daemon.wait()

    def stop(self):
        for name in list(self.daemons):
            self.kill(name)
        self.network.communicate()

    def command(self, *words, check=True):
        return subprocess.run([*self.prefix, *map(str, words)], check=check, capture_output=True, text=True,
                              stdin=subprocess.DEVNULL).stdout.strip()

    def state_of(self, node):
        time.sleep(0.1)
        return self.command("sinfo", "--noheader", "--nodes", node, "--format=%T", check=False)

    def jobs(self):
        """The name, ID, state and node of each job that has not ended."""
        return [line.split("|") for line in self.command("squeue", "--noheader", "--format=%j|%i|%T|%N").splitlines()]
