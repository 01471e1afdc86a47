"""Prepares a generated corpus, and samples it with and without a memory limit. It runs on Linux."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

WORDS, TOPICS, DOCUMENT_TOKENS = 50_000, 100, 500
PASSAGES_IN_DOCUMENT, PASSAGES_OF_TOPIC = 4, 400
DOCUMENTS_AT_ONCE = 2_000


class Measured(NamedTuple):
    seconds: float
    anonymous_megabytes: float
    summary: str


def generate(out: IO[bytes], millions: int) -> None:
    """Each document is four passages from a pool, so that it is made as fast as bytes are copied.

    A passage has one topic, which is Zipf's law from a word of its own.
    """
    random = np.random.default_rng(1)
    spellings = np.array([f"w{word:05} " for word in range(WORDS)], dtype="S7")
    shape = (TOPICS, PASSAGES_OF_TOPIC, DOCUMENT_TOKENS // PASSAGES_IN_DOCUMENT)
    ranks = (WORDS ** random.random(shape)).astype(np.int32) - 1
    firsts = np.arange(TOPICS).reshape(-1, 1, 1) * (WORDS // TOPICS)
    passages = spellings[(ranks + firsts) % WORDS].view(np.uint8).reshape(TOPICS * PASSAGES_OF_TOPIC, -1)
    with out:
        for _ in range(millions * 1_000_000 // (DOCUMENTS_AT_ONCE * DOCUMENT_TOKENS)):
            chosen = random.integers(len(passages), size=(DOCUMENTS_AT_ONCE, PASSAGES_IN_DOCUMENT))
            lines = passages[chosen].reshape(DOCUMENTS_AT_ONCE, -1)
            lines[:, -1] = ord("\n")
            out.write(lines.data)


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


def check_tokens(semlat: str, model: Path, tokens: int) -> None:
    shown = subprocess.run([semlat, "info", model, "--json"], capture_output=True, text=True, check=True)
    facts = json.loads(shown.stdout)
    if facts["tokens"] != tokens:
        sys.exit(f"the model has {facts['tokens']:,} tokens, and the corpus {tokens:,}")
    print(f"{tokens:,} tokens, with a log-likelihood of {facts['log_likelihood']:.4f} for each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("semlat", help="the binary")
    parser.add_argument("folder", help="where the corpus and the scratch files go")
    parser.add_argument("--millions", type=int, default=500, help="of tokens")
    parser.add_argument("--memory", default="1G")
    parser.add_argument("--sweeps", type=int, default=4)
    parser.add_argument("--only-limited", action="store_true", help="leave out the run without a memory limit")
    args = parser.parse_args()
    limit = ["--memory", args.memory]
    with tempfile.TemporaryDirectory(dir=args.folder) as work:
        corpus, models = f"{work}/c.slc", [Path(work, name) for name in ("a.slm", "b.slm")]
        prepare = [args.semlat, "prepare", "-", "--pretokenized", "-o", corpus, *limit]
        report(f"prepare within {args.memory}", measure(prepare, args.millions))
        train = [args.semlat, "train", "lda", corpus, "--device", "cpu", "--keep-all"]
        train += ["--topics", str(TOPICS), "--iterations", str(args.sweeps)]
        report(f"train within {args.memory}", measure([*train, "-o", str(models[0]), *limit]))
        check_tokens(args.semlat, models[0], args.millions * 1_000_000)
        if args.only_limited:
            return
        report("train without a limit", measure([*train, "-o", str(models[1])]))
        if models[0].read_bytes() != models[1].read_bytes():
            sys.exit("the two models differ")
        print("the two models have the same bytes")


if __name__ == "__main__":
    main()
