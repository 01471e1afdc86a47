"""Times every command, its Python function and a peer, on texts of several shapes at two sizes.

It prints a Markdown table, and then the jobs that grew too fast or lost to their peer.
"""

import argparse
import contextlib
import shlex
import subprocess
import tempfile
import time
import tomllib
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import peers
import semlat
from texts import SHAPES, Shape, generate, vocabulary

JOBS = tomllib.loads((Path(__file__).parent / "jobs.toml").read_text())["jobs"]
GROWTH = 10
# Ten times the data may take somewhat longer than that, since it leaves the caches.
MAX_TIME_GROWTH = 15
# Shorter times are mostly noise.
MIN_SECONDS = 0.1
FEW_DOCUMENTS = 30


@dataclass
class Times:
    command: float
    python: float
    peer: float | None


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run(binary: Path, line: str) -> None:
    done = subprocess.run([binary, *shlex.split(line)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"semlat {line} failed:\n{done.stderr}")


def time_jobs(binary: Path, jobs: list[list[str]], shape: Shape, times: int) -> list[Times]:
    texts = generate(shape, times)
    few = texts.head(FEW_DOCUMENTS)
    values = {"k": shape.topics, "word": str(vocabulary()[300])}
    names = {"semlat": semlat, "texts": texts, "few": few, **values}
    found = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        texts.to_csv("texts.csv", index=False)
        few.to_csv("few.csv", index=False)
        for line, expression, *peer in jobs:
            if "answers.csv" in line:
                Path("answers.csv").write_bytes(Path("tasks.csv").read_bytes().replace(b",\n", b",A\n"))
            command = seconds(run, binary, line.format(**values))
            python = seconds(eval, f"semlat.{expression}", names)
            rival = seconds(getattr(peers, peer[0]), texts, shape.topics) if peer else None
            found.append(Times(command, python, rival))
    return found


def cell(small: Times, large: Times) -> str:
    peer = "" if large.peer is None else f" ({large.peer:.2f})"
    return f"{small.command:.2f}, {large.command:.2f}; {small.python:.2f}, {large.python:.2f}{peer}"


def faults(small: Times, large: Times) -> list[str]:
    found = []
    for front in ("command", "python"):
        before = getattr(small, front)
        after = getattr(large, front)
        if after > max(MAX_TIME_GROWTH * before, MIN_SECONDS):
            found.append(f"{front} grew {after / before:.0f} times")
        for size, times in (("small", small), ("large", large)):
            if times.peer is not None and getattr(times, front) > max(times.peer, MIN_SECONDS):
                found.append(f"{front} took {getattr(times, front) / times.peer:.1f} times its peer's time, {size}")
    return found


def job_name(line: str) -> str:
    """A command line without its texts and its output."""
    return line.split(" -o ")[0].replace(" texts.csv", "").replace(" {word}", "").replace(" -k {k}", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", nargs="+", default=[""], help="the jobs whose command line has one of these words")
    options = parser.parse_args()
    jobs = [job for job in JOBS if any(word in job[0] for word in options.only)]
    warnings.simplefilter("ignore")
    binary = options.binary.resolve()
    columns = []
    for shape in options.shapes:
        sizes = [time_jobs(binary, jobs, SHAPES[shape], times) for times in (1, GROWTH)]
        columns.append(list(zip(*sizes, strict=True)))

    print("| Job |", " | ".join(options.shapes), "|")
    print("| --- |" + " --- |" * len(columns))
    rows = [(job_name(job[0]), row) for job, row in zip(jobs, zip(*columns, strict=True), strict=True)]
    for name, row in rows:
        print(f"| `{name}` |", " | ".join(cell(*pair) for pair in row), "|")
    print()
    for name, row in rows:
        for shape, pair in zip(options.shapes, row, strict=True):
            for fault in faults(*pair):
                print(f"- `{name}`, {shape}: {fault}")


if __name__ == "__main__":
    main()
