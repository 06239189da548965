"""A real cluster, and the real clients that connect to it. Run with ./dev ecosystem."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("SKEP_BIN", ROOT / "build/bin")).resolve()
JAVA_HOME = Path(sys.prefix) / "lib/jvm"
SPARK_HOME = Path(importlib.util.find_spec("pyspark").origin).parent
HADOOP_JARS = ("hadoop-client-", "slf4j-api", "log4j-", "commons-logging", "jcl-over-slf4j", "snappy-java")
# These JVMs live for seconds, which the optimising compiler does not repay.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8"


class Cluster:
    """Three datanodes, a worker and the gateway in a scratch folder, where commands run too."""

    def __init__(self, folder):
        self.folder = folder
        self.client_config = folder / "conf"
        self.environment = os.environ | {
            "SKEP_HOME": str(folder / "home"),
            "SKEP_STOP_WITH_PID": str(os.getpid()),
            "PATH": f"{PROGRAMS}:{JAVA_HOME}/bin:{sys.prefix}/bin:{os.environ['PATH']}",
            "JAVA_HOME": str(JAVA_HOME),
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SUBMIT_OPTS": QUICK_JVM,
            "PYSPARK_PYTHON": sys.executable,
            "HADOOP_CONF_DIR": str(self.client_config),
        }

    def start(self, config=""):
        (self.folder / "home").mkdir(exist_ok=True)
        (self.folder / "home/skep.toml").write_text(config)
        self.skep("cluster", "start", "--datanodes", "3")
        self.skep("cluster", "client-config", self.client_config)
        (self.client_config / "log4j2.properties").write_text("status = off\nrootLogger.level = off\n")
        self.urls = self.status()["urls"]
        return self

    def stop(self):
        self.skep("cluster", "stop")

    def status(self):
        return json.loads(self.skep("cluster", "status", "--json"))

    def port(self, protocol):
        return urlsplit(self.urls[protocol].removeprefix("jdbc:")).port

    def run(self, *command, check=True, **options):
        """The finished process, with its output as text."""
        options = {"env": self.environment, "cwd": self.folder, "timeout": 900} | options
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
        assert not check or done.returncode == 0, f"{command[0]}:\n{done.stdout[-2000:]}\n{done.stderr[-6000:]}"
        return done

    def skep(self, *arguments, **options):
        return self.run(PROGRAMS / "skep", *arguments, **options).stdout

    def sql(self, script):
        return self.skep("sql", "-S", input=script)

    def java_command(self):
        """Runs a class or a .java file with the Hadoop client, configured for this cluster."""
        jars = [jar for prefix in HADOOP_JARS for jar in (SPARK_HOME / "jars").glob(f"{prefix}*.jar")]
        class_path = ":".join(map(str, [self.client_config, self.folder, *jars]))
        return [str(JAVA_HOME / "bin/java"), *QUICK_JVM.split(), "-cp", class_path]

    def hadoop_fs(self, *arguments, **options):
        return self.run(*self.java_command(), "org.apache.hadoop.fs.FsShell", *arguments, **options)

    def spark_program(self, name, *arguments, **options):
        """Runs spark-sql, spark-submit or beeline."""
        return self.run(SPARK_HOME / "bin" / name, *arguments, **options)


@pytest.fixture(scope="module")
def cluster(request, tmp_path_factory):
    """One for each file. A file's CONFIG is its skep.toml."""
    started = Cluster(tmp_path_factory.mktemp("cluster")).start(getattr(request.module, "CONFIG", ""))
    yield started
    started.stop()
