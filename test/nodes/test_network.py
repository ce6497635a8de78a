"""Computers as network namespaces. `SYMBIOSIS_VISION_OUTAGE_S=600` makes the outage long."""

import os
import shlex
import shutil
import subprocess
import time

import pytest
from graph_harness import board_commands, contents, frames_in, wait_until

OUTAGE_S = float(os.environ.get("SYMBIOSIS_VISION_OUTAGE_S", "5"))
HOSTS = ("central", "north", "east")


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


class Network:
    """Three hosts on a bridge in a fourth namespace, with no way out of them."""

    def __init__(self, processes):
        self._processes = processes
        self.names = {host: f"symbiosis-{os.getpid()}-{host}" for host in ("switch", *HOSTS)}

    def wire(self):
        switch = self.names["switch"]
        ip("-n", switch, "link", "add", "bridge", "up", "type", "bridge", "mcast_snooping", "0")
        for number, host in enumerate(HOSTS, 1):
            space = self.names[host]
            ip("-n", switch, "link", "add", host, "type", "veth", "peer", "eth0", "netns", space)
            ip("-n", switch, "link", "set", host, "master", "bridge", "up")
            ip("-n", space, "address", "add", f"192.0.2.{number}/24", "dev", "eth0")
            for device in "lo", "eth0":
                ip("-n", space, "link", "set", device, "up")
            ip("-n", space, "route", "add", "224.0.0.0/4", "dev", "eth0")

    def start(self, host, commands):
        """Run a host's processes with their own shared memory, which would bypass the network."""
        script = " & ".join(shlex.join(map(str, command)) for command in commands.values())
        shell = ["sh", "-c", f"mount -t tmpfs none /dev/shm || exit; {script}"]
        return self._processes.start(
            ["ip", "netns", "exec", self.names[host], *shell],
            ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET",
            ROS_LOCALHOST_ONLY="0",
        )

    def connect(self, host, *, connected):
        bridge = ["master", "bridge"] if connected else ["nomaster"]
        ip("-n", self.names["switch"], "link", "set", host, *bridge)

    def bytes_sent(self, host):
        counter = "/sys/class/net/eth0/statistics/tx_bytes"
        return int(ip("netns", "exec", self.names[host], "cat", counter))


@pytest.fixture
def network(processes):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("network namespaces need root and iproute2")
    built = Network(processes)
    made = []
    try:
        for name in built.names.values():
            try:
                ip("netns", "add", name)
            except subprocess.CalledProcessError as error:
                pytest.skip(f"cannot make a network namespace: {error.stderr}")
            made.append(name)
        built.wire()
        yield built
    finally:
        for name in made:
            ip("netns", "delete", name)


def test_three_computers_count_as_one(processes, network, small_platform, sea_record, tmp_path):
    def start(host):
        role = ("central", "") if host == "central" else ("camera", host)
        return network.start(host, board_commands({"config": small_platform, "out": host}, *role))

    central = start("central")
    start("north")
    wait_until(lambda: (tmp_path / "north" / "spool").exists())
    time.sleep(3)
    assert central.poll() is None
    start("east")
    processes.finish(central)

    found = contents(tmp_path / "central")
    assert found == contents(sea_record)
    frames = sum(len(frames) for key, frames in found["bursts"].items() if "north" in key)
    assert network.bytes_sent("north") < frames * 640 * 480 * 3 / 5


def test_a_board_spools_while_it_is_cut_off(processes, network, long_clip, tmp_path):
    def start(host, *role):
        parameters = {"input": long_clip, "duration": 30.0, "out": host}
        return network.start(host, board_commands(parameters, *role))

    central = start("central", "central")
    start("north", "camera", "camera")
    wait_until(lambda: frames_in(tmp_path / "central"))
    network.connect("north", connected=False)
    time.sleep(OUTAGE_S)
    assert frames_in(tmp_path / "central") < 150
    network.connect("north", connected=True)
    processes.finish(central)

    (alone,) = board_commands({"input": long_clip, "duration": 30.0, "out": "one"}).values()
    processes.run(alone)
    assert frames_in(tmp_path / "central") == 150
    assert contents(tmp_path / "central") == contents(tmp_path / "one")
