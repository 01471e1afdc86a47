"""Checks, times and tunes every kernel on this machine, on generated data, and saves the figures as JSON.

It takes under 8 minutes, and needs only Python. Each experiment has a share of that time, and grows its
data for as long as the share allows. The file is rewritten after every run, so a stopped script loses nothing.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

MAX_SECONDS = 450
# Each size is four times the work of the one before. The last is 75 million tokens, or 100,000 x 100,000 pairs.
SIZES = range(5)
LARGEST_DOCUMENTS = 375_000
LARGEST_ROWS = 100_000

GIBBS = ["--kernels", "gibbs", "--iterations", "10"]
TUNED_CONSTANTS = ["--subgroups", "1,2,8", "--lanes", "8,16", "--dispatch-operations", f"{2**30},{2**34}"]

Outcome = dict[str, Any]


def documents(size: int) -> int:
    return LARGEST_DOCUMENTS >> 2 * (SIZES[-1] - size)


def rows(size: int) -> int:
    return LARGEST_ROWS >> (SIZES[-1] - size)


@dataclass
class Recorder:
    options: argparse.Namespace
    figures: dict[str, Any]
    runs: list[Outcome] = field(default_factory=list)
    # The present experiment, and the time by which it must end.
    experiment: str = ""
    deadline: float = 0.0

    def run(self, command: list[str], shown: list[str]) -> Outcome:
        print(*shown, file=sys.stderr)
        start = time.monotonic()
        outcome: Outcome = {"experiment": self.experiment, "command": shown, "rows": []}
        try:
            done = subprocess.run(command, capture_output=True, timeout=max(self.deadline - start, 0), check=False)
        except subprocess.TimeoutExpired:
            outcome["status"] = "out of time"
        else:
            outcome["status"] = "passed" if done.returncode == 0 else "failed"
            outcome["seconds"] = time.monotonic() - start
            outcome["rows"] = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
            outcome["messages"] = done.stderr.decode(errors="replace").splitlines()
        self.runs.append(outcome)
        partial = self.options.output.with_name(self.options.output.name + ".partial")
        partial.write_text(json.dumps(self.figures | {"runs": self.runs}, indent=1) + "\n")
        partial.replace(self.options.output)
        return outcome

    def semlat(self, *arguments: str, device: str | None = None) -> Outcome:
        shown = [*arguments, "--device", device or self.options.device]
        return self.run([self.options.semlat, *shown, "--json"], ["semlat", *shown])

    def bench(self, size: int, arguments: list[str], device: str | None = None) -> Outcome:
        sizes = ["--documents", str(documents(size)), "--rows", str(rows(size))]
        return self.semlat("bench", *arguments, *sizes, device=device)

    def grow(self, attempt: Callable[[int], Outcome], deadline: float) -> int:
        """Goes on to the largest size that should end by the deadline, and returns the last that it ran."""
        size = SIZES[0]
        while (outcome := attempt(size))["status"] == "passed":
            # Opening a GPU and compiling take as long at any size. The timed work grows, and so does making its data.
            growing = 2 * sum(row["seconds"] for row in outcome["rows"])
            left = deadline - time.monotonic() - outcome["seconds"]
            fitting = [larger for larger in SIZES[size + 1 : size + 3] if growing * (4 ** (larger - size) - 1) < left]
            if not fitting:
                break
            size = fitting[-1]
        return size

    def grow_bench(self, *arguments: str) -> None:
        self.grow(lambda size: self.bench(size, list(arguments)), self.deadline)

    def time_threads(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        counts = sorted({2**power for power in range(cores.bit_length())} | {cores})
        arguments = ["--kernels", "gibbs,em,vectors", "--topics", "100", "--iterations", "10", "--threads"]
        # All further counts together take about as long as one thread does.
        half_way = (time.monotonic() + self.deadline) / 2
        size = self.grow(lambda size: self.bench(size, [*arguments, "1"], "cpu"), half_way)
        for threads in counts[1:]:
            self.bench(size, [*arguments, str(threads)], "cpu")

    def time_torch(self) -> None:
        def attempt(size: int) -> Outcome:
            command = [sys.executable, __file__, "--torch-rows", str(rows(size)), str(self.options.output)]
            return self.run(command, ["PyTorch:", f"the top 10 of {rows(size)} x {rows(size)} rows by cosine"])

        # Importing PyTorch takes most of a small run's time, so this goes straight to the size that semlat reached.
        reached = [run for run in self.runs if run["experiment"] == "top 10" and run["status"] == "passed"]
        sizes = [size for size in SIZES if any(str(rows(size)) in run["command"] for run in reached)]
        attempt(max(sizes, default=SIZES[0]))


def time_torch(count: int) -> Outcome:
    """The work of `bench`'s cosine row, in float32: from rows on the host to their nearest on the host."""
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    left, right = torch.rand(2, count, 100)

    def nearest(queries: Any) -> None:
        others = torch.nn.functional.normalize(right.to(device)).T
        bands = torch.nn.functional.normalize(queries.to(device)).split(4096)
        found = [torch.topk(band @ others, 10) for band in bands]
        torch.cat([top.indices for top in found]).cpu()
        torch.cat([top.values for top in found]).cpu()

    nearest(left[:4096])
    start = time.perf_counter()
    nearest(left)
    seconds = time.perf_counter() - start
    engine = f"PyTorch {torch.__version__} ({device})"
    return {"kernel": "cosine", "engine": engine, "seconds": seconds, "pairs_per_second": count**2 / seconds}


def plan(recorder: Recorder, has_gpu: bool) -> list[tuple[str, int, Callable[[], object]]]:
    """Each experiment, with its share of the time."""
    grow = recorder.grow_bench
    experiments: list[tuple[str, int, Callable[[], object]]] = [
        ("selftest", 16, lambda: recorder.semlat("selftest")),
        ("gibbs, 100 topics", 5, lambda: grow(*GIBBS, "--topics", "100")),
        ("gibbs, 1,024 topics", 8, lambda: grow(*GIBBS, "--topics", "1024")),
        ("em", 10, lambda: grow("--kernels", "em", "--topics", "100")),
        ("word vectors", 10, lambda: grow("--kernels", "vectors")),
        ("top 10", 10, lambda: grow("--kernels", "pairs")),
        ("transform, lsa and k-means", 5, lambda: grow("--kernels", "transform,lsa,kmeans", "--topics", "100")),
    ]
    if find_spec("torch"):
        experiments.append(("pytorch", 5, recorder.time_torch))
    if has_gpu:
        kernels = ["--kernels", "gibbs,em,vectors", "--topics", "100", "--iterations", "10"]
        experiments += [
            ("tuning", 14, lambda: grow(*kernels, *TUNED_CONSTANTS)),
            ("tuning, 1,024 topics", 5, lambda: grow(*GIBBS, "--topics", "1024", *TUNED_CONSTANTS)),
            ("batch sizes", 7, lambda: grow("--kernels", "vectors", "--batch-size", "4096,16384,65536")),
        ]
    return [*experiments, ("threads", 12, recorder.time_threads)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--semlat", default="semlat", help="the binary")
    parser.add_argument("--device", default="auto", help="an adapter, such as gpu:1, in place of all real ones")
    parser.add_argument("--seconds", type=float, default=MAX_SECONDS, help="the time for all experiments")
    parser.add_argument("--torch-rows", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.torch_rows:
        print(json.dumps(time_torch(options.torch_rows)))
        return 0

    end = time.monotonic() + options.seconds
    try:
        version = subprocess.check_output([options.semlat, "--version"], text=True).strip()
    except OSError as error:
        parser.error(f"cannot run {options.semlat}: {error.strerror}; name the binary with --semlat")
    recorder = Recorder(
        options, {"version": version, "system": platform.platform()}, experiment="devices", deadline=end
    )
    kinds = {row["kind"] for row in recorder.semlat("devices")["rows"]}
    experiments = plan(recorder, options.device.startswith("gpu") or bool(kinds - {"cpu", "software"}))
    for number, (name, share, experiment) in enumerate(experiments):
        # Time that an experiment leaves goes to those after it.
        shares_left = sum(later[1] for later in experiments[number:])
        recorder.experiment = name
        recorder.deadline = time.monotonic() + (end - time.monotonic()) * share / shares_left
        experiment()

    rows_agree = all(row.get("agrees", True) for run in recorder.runs for row in run["rows"])
    is_sound = rows_agree and all(run["status"] != "failed" for run in recorder.runs)
    late = {run["experiment"] for run in recorder.runs if run["status"] == "out of time"}
    print(f"saved {options.output}" + ("" if is_sound else "; something failed, and the file says what"))
    if late:
        print("out of time in:", "; ".join(sorted(late)))
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
