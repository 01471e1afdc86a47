"""How one race's job gains from a second thread and from AVX-512. It needs Linux, and two idle cores."""

import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jobs import Job, parser


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(job: Job) -> dict[str, float]:
    def run(threads: int, *more: str, name: str = "result") -> float:
        return job.run("--device", "cpu", "--threads", threads, *more, name=name)

    one = run(1)
    before = processor_seconds()
    two = run(2)
    busy = processor_seconds() - before
    with ThreadPoolExecutor(2) as pool:
        side_by_side = statistics.mean(pool.map(lambda name: run(1, name=name), ["first", "second"]))
    figures = {
        "seconds on one thread": one,
        "gain from two threads": one / two,
        # They share nothing but the machine, so this is about the most that threads can gain on it.
        "gain from two processes": 2 * one / side_by_side,
        # While one of two cores is idle, the other works alone.
        "serial share": (2 * two - busy) / one,
    }
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        figures["AVX2's time over AVX-512's"] = run(2, "--simd", "avx2") / two
    return figures


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--runs", type=int, default=5, help="to take the median of")
    with tempfile.TemporaryDirectory() as folder:
        job = Job(options.parse_args(), Path(folder))
        runs = [measure(job) for _ in range(job.options.runs)]
    for name in runs[0]:
        print(f"{name:<34}{statistics.median(run[name] for run in runs):7.3f}")


if __name__ == "__main__":
    main()
