"""Times `pairwise` against other tools that find the exact nearest rows, and compares their values."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import corpora
import numpy as np

THREADS = os.cpu_count() or 1
TOP = 10


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run(binary: str, *arguments: object) -> None:
    subprocess.run([binary, *map(str, arguments)], check=True, capture_output=True)


def race(options: argparse.Namespace, inputs: list[object], out: Path, peer: str, seconds: float, total: float) -> None:
    """`total` is the sum of the values that the peer found."""
    flags = ["--top", TOP, "--device", "cpu", "-o", out, *(["--simd", options.simd] if options.simd else [])]
    ours, _ = timed(lambda: run(options.semlat, "pairwise", *inputs, *flags))
    gap = abs(np.loadtxt(out, delimiter=",", skiprows=1, usecols=2).sum() / total - 1)
    print(f"{peer} {seconds:.2f} s, semlat {ours:.2f} s, ratio {seconds / ours:.1f}; the sums differ by {gap:.0e}")


def dense(options: argparse.Namespace, folder: Path) -> None:
    """Unit rows that lie in clumps, as embeddings do."""
    random = np.random.default_rng(1)
    centres = random.standard_normal((500, 384), np.float32)
    left, right = np.split(
        random.choice(centres, 110_000) + random.standard_normal((110_000, 384), np.float32), [10_000]
    )
    for name, rows in ("left", left), ("right", right):
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        np.save(folder / name, rows)

    def total_of(band: Any) -> float:
        cosines = band @ right.T
        cosines.partition(-TOP)
        return float(cosines[:, -TOP:].sum(dtype=np.float64))

    seconds, total = timed(lambda: sum(map(total_of, np.split(left, 20))))
    race(options, [folder / "left.npy", folder / "right.npy"], folder / "top.csv", "NumPy", seconds, total)


def sparse(options: argparse.Namespace, folder: Path) -> None:
    """Texts of 12 tokens, each against the rest."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    passages, _ = corpora.for_topics(options.data, "wiki")
    texts = [words[at : at + 12] for words in passages for at in range(0, len(words) - 12, 12)][:200_000]
    rows = TfidfVectorizer(analyzer=list, dtype=np.float32).fit_transform(texts)
    # Each text finds itself too, with a cosine of 1.
    seconds, found = timed(lambda: sp_matmul_topn(rows, rows.T.tocsr(), top_n=TOP + 1, n_threads=THREADS))
    total = found.data.sum(dtype=np.float64) - len(texts)

    corpus = folder / "texts.slc"
    model = folder / "tfidf.slm"
    run(options.semlat, "prepare", corpora.save(texts, folder / "texts.txt"), "--pretokenized", "-o", corpus)
    run(options.semlat, "train", "tfidf", corpus, "--keep-all", "-o", model)
    race(options, [corpus, "--model", model], folder / "top.csv", "sparse_dot_topn", seconds, total)


def one_row(_options: argparse.Namespace, _folder: Path) -> None:
    """Python's `pairwise`, on arrays in memory."""
    import semlat

    rows = np.random.default_rng(1).standard_normal((1_000_000, 100), np.float32)
    row = rows[0] / np.linalg.norm(rows[0])

    def cosines() -> Any:
        return rows @ row / np.sqrt(np.einsum("ij,ij->i", rows, rows))

    contenders: dict[str, Callable[[], Any]] = {
        "semlat, all cosines": lambda: semlat.pairwise(row[None], rows),
        "semlat, the top 10": lambda: semlat.pairwise(row[None], rows, top=TOP),
        "NumPy, all cosines": cosines,
        "NumPy, the top 10": lambda: cosines().argpartition(-TOP),
        "NumPy, all products": lambda: rows @ row,
        "NumPy, the top 10 products": lambda: (rows @ row).argpartition(-TOP),
    }
    for name, work in contenders.items():
        print(f"{name:<28}{1000 * statistics.median(timed(work)[0] for _ in range(15)):6.1f} ms")


def main() -> None:
    races = {"dense": dense, "sparse": sparse, "one-row": one_row}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("race", choices=races)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument("--semlat", default="semlat", help="the binary")
    parser.add_argument("--simd", help="the binary's instruction set")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        races[options.race](options, Path(folder))


if __name__ == "__main__":
    main()
