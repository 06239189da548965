"""Times the C++ examples word_count and sort_lines beside Spark's RDDs, Hadoop's local runner and GNU sort.

    python bench/mapreduce.py FOLDER_OF_PROGRAMS [--megabytes N] [--engines skep,spark,hadoop,gnu] [--rounds N]

Spark and Hadoop need the Python of tests/ecosystem/environment.yml, which has their jars and a JDK. They run Java code
on local files, and their times leave out the JVM's start. Skep's time is the whole command's, and only its output is
synced. Every engine's result is compared with the first one's. The data goes under $TMPDIR.
"""

import argparse
import base64
import hashlib
import importlib.util
import os
import random
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

MIB = 1 << 20
CORES = len(os.sched_getaffinity(0))
KEY_BYTES = 10
LINE_BYTES = 100
VOCABULARY = 100_000


def write_keyed_lines(path: Path, megabytes: int) -> None:
    """TeraSort's shape: a random key, a tab and a random value."""
    chance = random.Random(1)
    lines = 10_000
    with path.open("wb") as file:
        while file.tell() < megabytes * MIB:
            chunk = bytearray(base64.b64encode(chance.randbytes(lines * LINE_BYTES * 3 // 4)))
            chunk[KEY_BYTES::LINE_BYTES] = b"\t" * lines
            chunk[LINE_BYTES - 1 :: LINE_BYTES] = b"\n" * lines
            file.write(chunk)


def write_prose(path: Path, megabytes: int) -> None:
    """Words of 2 to 10 letters, as frequent as Zipf's law has them."""
    chance = random.Random(2)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10))) for _ in range(VOCABULARY)]
    drawn = chance.choices(words, [1 / rank for rank in range(1, VOCABULARY + 1)], k=2_400_000)
    lines = [(" ".join(drawn[at : at + 12]) + "\n").encode() for at in range(0, len(drawn), 12)]
    with path.open("wb") as file:
        while file.tell() < megabytes * MIB:
            file.write(b"".join(chance.choices(lines, k=10_000)))


def run(*command: str | Path) -> str:
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-4000:]}")
    return done.stdout


def seconds_of(*command: str | Path) -> float:
    started = time.perf_counter()
    run(*command)
    return time.perf_counter() - started


class Engines:
    """Each runs a job on the file of its name, leaves part files in `output`, and returns its seconds."""

    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs = programs
        self.scratch = scratch
        self.output = scratch / "output"

    def skep(self, job: str) -> float:
        skep = self.programs / "skep"
        if f"/{job}" not in run(skep, "fs", "-ls", "-C", "/").split():
            run(skep, "fs", "-put", self.scratch / job, "/")
        seconds = seconds_of(self.programs / job, "-input", f"/{job}", "-output", "/out", "-numReduceTasks", str(CORES))
        run(skep, "fs", "-get", "/out", self.output)
        run(skep, "fs", "-rm", "-r", "-skipTrash", "/out")
        return seconds

    def gnu(self, job: str) -> float:
        self.output.mkdir()
        sort = ["env", "LC_ALL=C", "sort", "--buffer-size=40%", f"--parallel={CORES}"]
        return seconds_of(*sort, "-o", self.output / "part-0", self.scratch / job)

    def spark(self, job: str) -> float:
        opened = ["java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch"]
        return self.java("SparkJobs", job, [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened])

    def hadoop(self, job: str) -> float:
        return self.java("HadoopJobs", job, [])

    def java(self, main: str, job: str, options: list[str]) -> float:
        pyspark = importlib.util.find_spec("pyspark")
        if pyspark is None or pyspark.origin is None:
            sys.exit("Spark and Hadoop need the Python of tests/ecosystem/environment.yml")
        tools = Path(sys.prefix, "lib/jvm/bin")
        classes = self.scratch / "classes"
        class_path = f"{Path(pyspark.origin).parent}/jars/*:{classes}"
        if not (classes / f"{main}.class").exists():
            source = Path(__file__).with_suffix("") / f"{main}.java"
            run(tools / "javac", "-proc:none", "-cp", class_path, "-d", classes, source)
        options += ["-XX:MaxRAMPercentage=40", "-XX:+UseParallelGC", f"-Djava.io.tmpdir={self.scratch}"]
        printed = run(
            tools / "java", *options, "-cp", class_path, main, job, self.scratch / job, self.output, str(CORES)
        )
        return float(printed.split()[-1])


def pieces_of(folder: Path) -> Iterator[bytes]:
    for part in sorted(folder.glob("part-*")):
        with part.open("rb") as file:
            while piece := file.read(MIB):
                yield piece


def digest_of(folder: Path, in_order: bool) -> str:
    digest = hashlib.sha256()
    for piece in pieces_of(folder) if in_order else sorted(b"".join(pieces_of(folder)).splitlines(keepends=True)):
        digest.update(piece)
    return digest.hexdigest()


def race(engines: Engines, names: list[str], job: str, rounds: int) -> None:
    times: dict[str, list[float]] = {name: [] for name in names}
    digests = set()
    for name in names * rounds:
        os.sync()
        engine: Callable[[str], float] = getattr(engines, name)
        times[name].append(engine(job))
        digests.add(digest_of(engines.output, in_order=job == "sort_lines"))
        if len(digests) > 1:
            sys.exit(f"{job}: the result of {name} differs from that of {names[0]}")
        shutil.rmtree(engines.output)
    for name in names:
        seconds = statistics.median(times[name])
        ratio = seconds / statistics.median(times[names[0]])
        print(f"{job:<12}{name:<8}{seconds:8.2f} s{ratio:8.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="holds skep, skepd, word_count and sort_lines")
    parser.add_argument("--megabytes", type=int, default=2048, help="of each job's input")
    parser.add_argument("--engines", default="skep,spark,hadoop,gnu")
    parser.add_argument("--rounds", type=int, default=1, help="the table has the median")
    arguments = parser.parse_args()
    names = arguments.engines.split(",")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        engines = Engines(arguments.programs.resolve(), scratch)
        os.environ.update(SKEP_HOME=f"{folder}/home", SKEP_STOP_WITH_PID=str(os.getpid()), SPARK_LOCAL_IP="127.0.0.1")
        try:
            for job, write in (("word_count", write_prose), ("sort_lines", write_keyed_lines)):
                write(scratch / job, arguments.megabytes)
                race(engines, [name for name in names if name != "gnu" or job == "sort_lines"], job, arguments.rounds)
                (scratch / job).unlink()
        finally:
            run(engines.programs / "skep", "cluster", "stop")


if __name__ == "__main__":
    main()
