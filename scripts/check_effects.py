"""Checks `semlat effects` against statsmodels, on shuffled covariates and on planted effects.

    python scripts/check_effects.py SEMLAT DATA peer|survey|blogs|planted [--fits N] [--kind stm] [--methods A,B]
                                                                           [--content]

DATA holds `gadarian/` and `poliblog/`, as in docs/experiments.md. `peer` needs statsmodels.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

LEVEL = 0.05


@dataclass(frozen=True)
class Runner:
    binary: Path
    folder: Path
    kind: str
    methods: list[str]
    has_content: bool

    def rows(self, *arguments: str) -> pd.DataFrame:
        command = [str(self.binary), *arguments, "--json", "--quiet"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return pd.DataFrame(map(json.loads, done.stdout.splitlines()))

    def train(self, documents: pd.DataFrame, topics: int, seed: int = 1) -> None:
        """Saves d.csv and m.slm. An STM learns from the column `x`."""
        documents.to_csv(self.folder / "d.csv", index=False)
        options = ["--prevalence", "x"] if self.kind == "stm" else []
        options += ["--content", "x"] if self.has_content else []
        options += ["--topics", str(topics), "--seed", str(seed), "--pretokenized", "--keep-all"]
        self.rows("train", self.kind, "d.csv", *options, "-o", "m.slm")

    def effects(self, formula: str, *options: str) -> pd.DataFrame:
        return self.rows("effects", "m.slm", "d.csv", "--formula", formula, *options)

    def effects_of_x(self) -> dict[str, pd.DataFrame]:
        return {method: self.effects("x", "--method", method).query("term == 'x'") for method in self.methods}


def read(path: Path) -> pd.DataFrame:
    with gzip.open(path, "rt") as lines:
        return pd.DataFrame(map(json.loads, lines))


def survey(data: Path) -> pd.DataFrame:
    answers = read(data / "gadarian/gadarian.jsonl.gz").query("stems != ''")
    return pd.DataFrame({"x": answers["treatment"], "pid_rep": answers["pid_rep"], "text": answers["stems"]})


def blogs(data: Path) -> pd.DataFrame:
    posts = read(data / "poliblog/poliblog5k.jsonl.gz").drop(columns="opening")
    return posts.assign(x=(posts["rating"] == "Liberal").astype(int))


def peer(runner: Runner, posts: pd.DataFrame) -> None:
    """Prints the largest differences from statsmodels, which is given the shares of `transform`."""
    import statsmodels.formula.api as smf

    runner.train(posts, topics=3)
    shares = np.stack(runner.rows("transform", "m.slm", "d.csv")["vector"]).astype(np.float32)
    frame = posts.assign(days=(pd.to_datetime(posts["date"]) - pd.Timestamp(0)).dt.days, share=shares[:, 0])
    for ours, theirs in [
        ("blog + s(day)", "blog + bs(day, df=10)"),
        ("rating * s(day, 5)", "rating * bs(day, df=5)"),
        ("blog * date", "blog * days"),
        ("factor(x) + factor(x):log(day)", "C(x) + C(x):np.log(day)"),
    ]:
        found = runner.effects(ours, "--method", "inferred", "--only", "0")
        expected = smf.ols(f"share ~ {theirs}", frame).fit(cov_type="HC2")
        estimates = np.abs((found["estimate"].to_numpy() - expected.params) / expected.bse).max()
        errors = np.abs(found["std_error"].to_numpy() / expected.bse - 1).max()
        print(f"{ours}: estimates differ by {estimates:.1e} standard errors, and those by {errors:.1e} of themselves")


def shuffled(runner: Runner, documents: pd.DataFrame, topics: int, fits: int) -> None:
    """Prints how many effects of a shuffled `x` are significant, with the model trained anew for each shuffle."""
    random = np.random.default_rng(0)
    p_values: dict[str, list[float]] = defaultdict(list)
    for seed in range(1, fits + 1):
        runner.train(documents.assign(x=random.permutation(documents["x"])), topics, seed)
        for method, rows in runner.effects_of_x().items():
            p_values[method].extend(rows["p"])
    for method, all_p in p_values.items():
        significant = np.array(all_p) < LEVEL
        print(f"{method}: {significant.sum()} of {len(all_p)} significant ({significant.mean():.1%})")


def softmax(eta: Any) -> Any:
    return np.exp(eta) / np.exp(eta).sum(axis=-1, keepdims=True)


def planted(runner: Runner, fits: int, tokens: int) -> None:
    """Prints how often intervals hold the true effect. A fifth of each topic is words that all topics share."""
    topics, own_words, documents = 5, 40, 1000
    random = np.random.default_rng(0)
    shift = np.array([0.8, -0.6, 0.3, 0.0, 0.0])
    noise = random.normal(size=(1_000_000, topics))
    truth = (softmax(noise + shift) - softmax(noise)).mean(axis=0)
    zipf = 1 / np.arange(1, own_words + 1)
    blocks = np.c_[0.8 * np.eye(topics), np.full(topics, 0.2)]
    words = np.kron(blocks, zipf / zipf.sum())
    names = np.array([f"{block}_{word}" for block in range(topics + 1) for word in range(own_words)])

    covered: dict[str, list[bool]] = defaultdict(list)
    sizes: dict[str, list[float]] = defaultdict(list)
    for seed in range(1, fits + 1):
        x = np.arange(documents) % 2
        shares = softmax(random.normal(size=(documents, topics)) + np.outer(x, shift))
        texts = [" ".join(np.repeat(names, counts)) for counts in random.multinomial(tokens, shares @ words)]
        runner.train(pd.DataFrame({"x": x, "text": texts}), topics, seed)
        # Each topic stands for the planted one that has most of its top words.
        listed = runner.rows("topics", "m.slm", "--rank", "term-score")["words"]
        true = truth[[np.bincount([int(word[0]) for word in top])[:topics].argmax() for top in listed]]
        for method, rows in runner.effects_of_x().items():
            covered[method].extend((rows["low"] <= true) & (true <= rows["high"]))
            sizes[method].append(rows["estimate"] @ true / (true @ true))
    for method, hits in covered.items():
        size = np.mean(sizes[method])
        print(f"{method}: {sum(hits)} of {len(hits)} covered ({np.mean(hits):.1%}), at {size:.2f} of the true size")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("semlat", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("check", choices=["peer", "survey", "blogs", "planted"])
    parser.add_argument("--kind", default="stm", help="the kind of topic model")
    parser.add_argument("--methods", default="unbiased", help="those of `effects`, with commas between them")
    parser.add_argument("--content", action="store_true", help="an STM's words depend on `x` too")
    parser.add_argument("--fits", type=int, default=40, help="how many models are trained")
    parser.add_argument("--tokens", type=int, default=30, help="the length of a planted document")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(args.semlat.resolve(), Path(folder), args.kind, args.methods.split(","), args.content)
        if args.check == "peer":
            peer(runner, blogs(args.data).iloc[::10])
        elif args.check == "survey":
            shuffled(runner, survey(args.data), topics=3, fits=args.fits)
        elif args.check == "blogs":
            shuffled(runner, blogs(args.data), topics=20, fits=args.fits)
        else:
            planted(runner, args.fits, args.tokens)


if __name__ == "__main__":
    main()
