"""Prepares a generated corpus, and samples it with and without a memory limit.

Usage, on Linux: bench_scale.py SEMLAT FOLDER [MILLIONS_OF_TOKENS [MEMORY]]
"""

import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

WORDS, TOPICS, DOCUMENT_TOKENS, SWEEPS = 50_000, 100, 500, 4
DOCUMENTS_AT_ONCE = 2_000


class Measured(NamedTuple):
    seconds: float
    anonymous_megabytes: float
    summary: str


def generate(out: IO[bytes], millions: int) -> None:
    """Each document has four topics, and each topic is Zipf's law from a word of its own."""
    random = np.random.default_rng(1)
    spellings = np.array([f"w{word:05} " for word in range(WORDS)], dtype="S7")
    ranks = (WORDS ** random.random(1 << 20)).astype(np.int32) - 1
    shape = (DOCUMENTS_AT_ONCE, 4, DOCUMENT_TOKENS // 4)
    with out:
        for _ in range(millions * 1_000_000 // (DOCUMENTS_AT_ONCE * DOCUMENT_TOKENS)):
            firsts = random.integers(TOPICS, size=(*shape[:2], 1)) * (WORDS // TOPICS)
            words = (ranks[random.integers(len(ranks), size=shape)] + firsts) % WORDS
            lines = spellings[words].view(np.uint8).reshape(DOCUMENTS_AT_ONCE, -1)
            lines[:, -1] = ord("\n")
            out.write(lines.tobytes())


def measure(command: list[str], millions_in: int = 0) -> Measured:
    began, peak = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as messages:
        run = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=messages)
        threading.Thread(target=generate, args=(run.stdin, millions_in)).start()
        while run.poll() is None:
            status = Path(f"/proc/{run.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            time.sleep(0.02)
        messages.seek(0)
        summary = messages.read()
    if run.returncode != 0:
        sys.exit(summary)
    return Measured(time.monotonic() - began, peak * 1024 / 1e6, summary)


def report(name: str, measured: Measured) -> None:
    seconds, megabytes, summary = measured
    print(f"{name}: {seconds:.1f} s, {megabytes:.0f} MB anonymous\n{summary}", flush=True)


def main(semlat: str, folder: str, millions: str = "500", memory: str = "1G") -> None:
    limit = ["--memory", memory]
    with tempfile.TemporaryDirectory(dir=folder) as work:
        corpus, models = f"{work}/c.slc", [Path(work, name) for name in ("a.slm", "b.slm")]
        prepare = [semlat, "prepare", "-", "--pretokenized", "-o", corpus, *limit]
        report(f"prepare within {memory}", measure(prepare, int(millions)))
        train = [semlat, "train", "lda", corpus, "--device", "cpu", "--keep-all"]
        train += ["--topics", str(TOPICS), "--iterations", str(SWEEPS)]
        report(f"train within {memory}", measure([*train, "-o", str(models[0]), *limit]))
        report("train without a limit", measure([*train, "-o", str(models[1])]))
        if models[0].read_bytes() != models[1].read_bytes():
            sys.exit("the two models differ")
        print("the two models have the same bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
