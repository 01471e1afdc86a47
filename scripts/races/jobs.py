"""semlat's side of each race: a command line, on files in a scratch folder."""

import argparse
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import corpora
import numpy as np
from scores import ALPHA_SUM

BETA = 0.01
RATES = {"cbow": 0.05, "skipgram": 0.025}
# The usual topics or dimensions, and sweeps, passes or epochs.
USUAL = {
    "gibbs": (100, 200),
    "variational": (100, 10),
    "cbow": (100, 5),
    "skipgram": (100, 5),
    "lsa": (200, 0),
    "jensen-shannon": (100, 0),
}


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("race", choices=USUAL)
    options.add_argument("data", type=Path, help="the folder of the corpora")
    options.add_argument("--corpus", choices=["news", "wiki"], default="news", help="for topics and LSA")
    options.add_argument("--size", type=int, help="topics or dimensions")
    options.add_argument("--iterations", type=int, help="sweeps, passes or epochs")
    options.add_argument("--semlat", default="semlat", help="the binary")
    return options


@dataclass
class Job:
    options: argparse.Namespace
    folder: Path

    def __post_init__(self) -> None:
        self.race: str = self.options.race
        self.size: int = self.options.size or USUAL[self.race][0]
        self.iterations: int = self.options.iterations or USUAL[self.race][1]

    @cached_property
    def parts(self) -> tuple[corpora.Documents, corpora.Documents]:
        """For training, and held out."""
        if self.race in RATES:
            return corpora.for_vectors(self.options.data), []
        return corpora.for_topics(self.options.data, self.options.corpus)

    @cached_property
    def text(self) -> Path:
        return corpora.save(self.parts[0], self.folder / "corpus.txt")

    @cached_property
    def matrices(self) -> list[Any]:
        """Rows like topic shares. A hundred pairs are nearly equal, where a careless formula cancels."""
        random = np.random.default_rng(1)
        left, right = (random.dirichlet([0.1] * self.size, rows) for rows in (2_000, 10_000))
        right[:100] = left[:100] * random.normal(1, 1e-3, (100, self.size))
        return [(rows / rows.sum(axis=1, keepdims=True)).astype(np.float32) for rows in (left, right)]

    @cached_property
    def arguments(self) -> list[object]:
        """Asking for them writes the inputs, which is not timed."""
        if self.race == "jensen-shannon":
            files = [self.folder / "left.npy", self.folder / "right.npy"]
            for file, rows in zip(files, self.matrices, strict=True):
                np.save(file, rows)
            return ["pairwise", *files, "--metric", self.race]
        if self.race == "lsa":
            kind, settings = "lsa", f"--weighting count --dimensions {self.size}"
        elif self.race in RATES:
            kind, settings = "word2vec", f"--method {self.race} --dimensions {self.size} --epochs {self.iterations}"
            settings += f" --learning-rate {RATES[self.race]} --window 5 --negatives 5 --min-count 5 --sample 1e-4"
        else:
            kind, settings = "lda", f"--method {self.race} --topics {self.size} --iterations {self.iterations}"
            settings += f" --alpha-sum {ALPHA_SUM} --beta {BETA} --fixed-priors"
        corpus = self.folder / "corpus.slc"
        self.semlat("prepare", self.text, "--pretokenized", "-o", corpus)
        return ["train", kind, corpus, "--keep-all", "--seed", 1, *settings.split()]

    def output(self, name: str = "result") -> Path:
        return self.folder / f"{name}.{'npy' if self.race == 'jensen-shannon' else 'slm'}"

    def run(self, *more: object, name: str = "result") -> float:
        return self.semlat(*self.arguments, *more, "-o", self.output(name))

    def exported(self, kind: str) -> Path:
        self.semlat("export", self.output(), "--format", kind, "-o", self.folder / kind)
        return self.folder / kind

    def semlat(self, *arguments: object) -> float:
        """Returns the seconds that the whole process took."""
        start = time.perf_counter()
        done = subprocess.run([self.options.semlat, *map(str, arguments)], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return time.perf_counter() - start
