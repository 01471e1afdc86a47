"""How one race's job gains from a second MPI rank, with one thread each, over TCP on the loopback interface.

It needs Open MPI, a semlat with the feature `mpi`, and two idle cores.
"""

import subprocess
import tempfile
import time
from pathlib import Path

from jobs import Job, parser

ONE_THREAD = ["--device", "cpu", "--threads", "1"]
LAUNCH = """mpirun -n 2 --allow-run-as-root --bind-to core
    --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo"""


def on_two_ranks(job: Job) -> float:
    command = [*LAUNCH.split(), job.options.semlat, *map(str, job.arguments), *ONE_THREAD, "-o", job.output("ranks")]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:

    with tempfile.TemporaryDirectory() as folder:
        job = Job(parser(__doc__).parse_args(), Path(folder))
        alone = job.run(*ONE_THREAD)
        shared = on_two_ranks(job)
        print(f"one thread {alone:.2f} s, two ranks {shared:.2f} s: a gain of {alone / shared:.2f}")


if __name__ == "__main__":
    main()
