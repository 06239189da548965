"""Hadoop's own client against hdfs://."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent / "hdfs"
CHECKS = re.findall(r"static void (\w+[A-Z]\w+)\(\) throws", (HERE / "ClientChecks.java").read_text())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


# The lease is shorter than the half minute between the renewals of Hadoop's client. The port is one that no other
# cluster would take while the gateway restarts.
CONFIG = f'[namenode]\nlease = "15s"\n[gateway]\nhdfs_port = {free_port()}\n'

# The checks kill servers by their addresses, and bring them back with this.
RESTART = f"""set -e
skep cluster start --datanodes 4
mkdir -p pids
skep cluster status --json | {sys.executable} -c '
import json, pathlib, sys
for server in json.load(sys.stdin)["processes"]:
    pathlib.Path("pids", server["address"]).write_text(str(server["pid"]))'
"""


def test_the_shell_passes_the_conformance_cases(cluster):
    pipes = [cluster.folder / "requests", cluster.folder / "statuses"]
    for pipe in pipes:
        os.mkfifo(pipe)
    command = [*cluster.java_command(), HERE / "ShellServer.java", *pipes]
    with subprocess.Popen(command, env=cluster.environment | {"LC_ALL": "C.UTF-8"}) as server:
        try:
            runner = HERE.parents[1] / "conformance/run-fs"
            done = cluster.run(sys.executable, runner, "--shell", f"{HERE}/fs.sh {cluster.folder}", check=False)
        finally:
            server.kill()
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def outcomes(cluster):
    (cluster.folder / "restart.sh").write_text(RESTART)
    cluster.run("bash", "restart.sh")
    return cluster.run(*cluster.java_command(), HERE / "ClientChecks.java", *CHECKS).stdout


@pytest.mark.parametrize("check", CHECKS)
def test_the_java_api(outcomes, check):
    if f"{check} ok" not in outcomes:
        pytest.fail(outcomes[outcomes.find(check) :][:3000], pytrace=False)
