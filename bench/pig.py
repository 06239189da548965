"""Times Pig scripts against the same work in HiveQL, each from the command's start to its exit.

python bench/pig.py build/bin/skep [--rows 5000000] [--runs 5]
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TABS = r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'"
TABLES = f"""
CREATE EXTERNAL TABLE sales (id BIGINT, customer INT, region STRING, amount DOUBLE, note STRING)
  {TABS} LOCATION '/sales';
CREATE EXTERNAL TABLE raw (c0 STRING, c1 STRING, c2 STRING, c3 STRING) {TABS} LOCATION '/sales';
CREATE EXTERNAL TABLE customers (id INT, segment STRING) {TABS} LOCATION '/customers'
"""
LOADS = """
sales = LOAD '/sales' AS (id:long, customer:int, region:chararray, amount:double, note:chararray);
customers = LOAD '/customers' AS (id:int, segment:chararray);
"""
CUSTOMERS = 100_000


@dataclass(frozen=True)
class Shape:
    name: str
    pig: str
    sql: str


def export(folder: str) -> str:
    return f"INSERT OVERWRITE DIRECTORY '/out/{folder}' {TABS}"


def single(name: str, pig: str, sql: str) -> Shape:
    return Shape(name, f"{pig}; STORE result INTO '/out/result';", f"{export('result')} {sql}")


SHAPES = [
    single("filter", "result = FILTER sales BY amount > 900", "SELECT * FROM sales WHERE amount > 900"),
    single(
        "group",
        "result = FOREACH (GROUP sales BY customer) GENERATE group, COUNT_STAR(sales), MAX(sales.amount)",
        "SELECT customer, count(*), max(amount) FROM sales GROUP BY customer",
    ),
    single(
        "no schema",
        "raw = LOAD '/sales'; result = FOREACH (GROUP raw BY $2) GENERATE group, MAX(raw.$3)",
        "SELECT c2, max(double(c3)) FROM raw GROUP BY c2",
    ),
    single(
        "join",
        """joined = JOIN sales BY customer, customers BY id;
        result = FOREACH (GROUP joined BY (segment, region)) GENERATE FLATTEN(group), SUM(joined.sales::id)""",
        "SELECT segment, region, sum(s.id) FROM sales s JOIN customers c ON customer = c.id GROUP BY segment, region",
    ),
    single(
        "word count",
        """words = FOREACH sales GENERATE FLATTEN(TOKENIZE(note)) AS word;
        result = FOREACH (GROUP words BY word) GENERATE group, COUNT(words)""",
        "SELECT word, count(*) FROM sales LATERAL VIEW explode(split(note, ' ')) w AS word GROUP BY word",
    ),
    single(
        "distinct",
        "result = FOREACH (GROUP sales BY region) { buyers = DISTINCT sales.customer; GENERATE group, COUNT(buyers); }",
        "SELECT region, count(DISTINCT customer) FROM sales GROUP BY region",
    ),
    single(
        "sort",
        "result = ORDER (FOREACH sales GENERATE amount, id) BY amount, id",
        "SELECT amount, id FROM sales ORDER BY amount, id",
    ),
    single(
        "top of each",
        """result = FOREACH (GROUP sales BY customer) {
          sorted = ORDER sales BY amount DESC, id; best = LIMIT sorted 3;
          GENERATE group, FLATTEN(best.(id, amount)); }""",
        """SELECT customer, id, amount FROM
          (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY amount DESC, id) n FROM sales) t WHERE n <= 3""",
    ),
    Shape(
        "split",
        """SPLIT sales INTO low IF amount < 50, high IF amount > 950;
        STORE low INTO '/out/low'; STORE high INTO '/out/high';""",
        f"FROM sales {export('low')} SELECT * WHERE amount < 50 {export('high')} SELECT * WHERE amount > 950",
    ),
]


def write_data(folder: Path, rows: int) -> None:
    draw = random.Random(1)
    words = [f"word{n}" for n in range(5000)]
    notes = [" ".join(draw.choices(words, k=5)) for _ in range(50_000)]
    with (folder / "sales").open("w") as sales:
        for row in range(rows):
            customer, region, cents = draw.randrange(CUSTOMERS), draw.randrange(50), draw.randrange(100_000)
            sales.write(f"{row}\t{customer}\tregion{region}\t{cents / 100}\t{draw.choice(notes)}\n")
    (folder / "customers").write_text("".join(f"{n}\tsegment{n % 7}\n" for n in range(CUSTOMERS)))


def race(program: str, folder: Path, runs: int) -> None:
    def skep(*words: str) -> bytes:
        return subprocess.run([program, *words], cwd=folder, check=True, capture_output=True).stdout

    def timed(*words: str) -> float:
        skep("fs", "-rm", "-r", "-f", "-skipTrash", "/out")
        start = time.perf_counter()
        skep(*words)
        return time.perf_counter() - start

    for name in ("sales", "customers"):
        skep("fs", "-mkdir", f"/{name}")
        skep("fs", "-put", name, f"/{name}")
    skep("sql", "-e", TABLES)
    print(f"{'shape':12} {'Pig':>8} {'HiveQL':>8} {'ratio':>6}")
    for shape in SHAPES:
        commands = [("pig", "-e", LOADS + shape.pig), ("sql", "-e", shape.sql)]
        results = []
        for command in commands:
            timed(*command)
            results.append(sorted(skep("fs", "-cat", "/out/*/[^._]*").splitlines()))
        if results[0] != results[1] or not results[0]:
            raise SystemExit(f"{shape.name}: the results differ")
        times = [[timed(*command) for command in commands] for _ in range(runs)]
        pig, sql = (min(column) for column in zip(*times, strict=True))
        print(f"{shape.name:12} {pig:7.3f}s {sql:7.3f}s {pig / sql:6.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skep", type=Path)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5, help="the fastest counts")
    options = parser.parse_args()
    program = str(options.skep.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["SKEP_HOME"] = str(folder / "home")
        os.environ["SKEP_STOP_WITH_PID"] = str(os.getpid())
        write_data(folder, options.rows)
        try:
            race(program, folder, options.runs)
        finally:
            subprocess.run([program, "cluster", "stop"], check=False, capture_output=True)


if __name__ == "__main__":
    main()
