"""Checks that semlat and other tools read each other's files.

    python scripts/check_exchange.py SEMLAT MALLET

The arguments name the two programs. scripts/requirements.txt lists the libraries.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyLDAvis
import scipy.io
import xlwt
from gensim import corpora
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer

SAMPLE = Path(__file__).resolve().parent.parent / "examples" / "sample.csv"
SEMLAT, MALLET = (os.path.abspath(program) for program in sys.argv[1:3])
GENSIM_FORMATS = {
    "lda-c": corpora.BleiCorpus,
    "uci": corpora.UciCorpus,
    "matrix-market": corpora.MmCorpus,
    "svmlight": corpora.SvmLightCorpus,
}

Bags = list[Counter[str]]


def run(program: str, arguments: str) -> str:
    done = subprocess.run([program, *arguments.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{arguments}: {done.stderr}"
    return done.stdout


def rows(arguments: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in run(SEMLAT, f"{arguments} --json").splitlines()]


def documents(source: str) -> list[dict[str, Any]]:
    return rows(f"export {source} --format jsonl --keep-columns")


def bags(source: str) -> Bags:
    return [Counter(document["tokens"]) for document in documents(source)]


def lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


def named(counts: Iterable[Iterable[tuple[int, float]]], words: list[str]) -> list[dict[str, float]]:
    return [{words[word]: count for word, count in row} for row in counts]


def pairs(matrix: Any) -> list[Iterable[tuple[int, float]]]:
    return [zip(row.indices, row.data, strict=True) for row in scipy.sparse.csr_matrix(matrix)]


def write_sample() -> None:
    """The sample, with an empty document and words outside ASCII."""
    frame = pd.read_csv(SAMPLE)
    frame.loc[3, "text"] = ""
    frame.loc[4, "text"] += " Crème brûlée, хлеб."
    frame.to_csv("sample.csv", index=False)


def gensim_loads_the_exports() -> None:
    for name, reader in GENSIM_FORMATS.items():
        run(SEMLAT, f"export sample.csv --format {name} -o {name}")
        assert named(reader(name), lines(f"{name}.vocab")) == bags("sample.csv"), name


def scikit_learn_loads_the_exports() -> None:
    run(SEMLAT, "export sample.csv --format svmlight -o a.svm")
    run(SEMLAT, "export sample.csv --format matrix-market -o a.mtx")
    matrix, labels = load_svmlight_file("a.svm")
    assert named(pairs(matrix), lines("a.svm.vocab")) == bags("sample.csv")
    assert list(labels) == list(pd.read_csv("sample.csv")["label"].astype("category").cat.codes)
    assert named(pairs(scipy.io.mmread("a.mtx")), lines("a.mtx.vocab")) == bags("sample.csv")


def semlat_loads_gensims_corpora() -> None:
    texts = [document["tokens"] for document in documents("sample.csv")]
    dictionary = corpora.Dictionary(texts)
    dictionary.save_as_text("dictionary.txt")
    for name, writer in GENSIM_FORMATS.items():
        writer.serialize(f"gensim-{name}", [dictionary.doc2bow(text) for text in texts], id2word=dictionary)
        assert bags(f"gensim-{name} --vocabulary dictionary.txt") == bags("sample.csv"), name


def semlat_loads_scikit_learns_corpora() -> None:
    vectorizer = CountVectorizer(analyzer=list)
    matrix = vectorizer.fit_transform(document["tokens"] for document in documents("sample.csv"))
    Path("words.txt").write_text("\n".join(vectorizer.get_feature_names_out()), encoding="utf-8")
    labels = np.arange(matrix.shape[0]) % 3 - 1
    dump_svmlight_file(matrix, labels, "zero.txt")
    dump_svmlight_file(matrix, labels, "one.txt", zero_based=False, comment="counts")
    scipy.io.mmwrite("scipy.mtx", matrix)
    for name in ["zero.txt", "one.txt", "scipy.mtx"]:
        assert bags(f"{name} --vocabulary words.txt") == bags("sample.csv"), name
    assert [int(document["label"]) for document in documents("zero.txt")] == list(labels)


def semlat_reads_data_frames() -> None:
    frame = pd.read_csv("sample.csv").rename(columns={"text": "body"})
    frame["number"] = pd.Series(range(len(frame))).where(frame.index != 2)
    frame["date"] = pd.date_range("2024-01-20", periods=len(frame), unit="ns")
    frame.to_excel("frame.xlsx", index=False)
    frame.to_excel("frame.ods", index=False)
    frame.to_json("frame.json", orient="records", date_format="iso", indent=2)
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    cells = frame.assign(date=frame["date"].astype(str)).astype(object).fillna("").to_numpy().tolist()
    for row, values in enumerate([list(frame.columns), *cells]):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    book.save("frame.xls")
    codecs = ["snappy", "gzip", "zstd", "brotli", "lz4"]
    for codec in codecs:
        frame.astype({"label": "category"}).to_parquet(f"frame.{codec}.parquet", compression=codec)
    expected = documents("sample.csv")
    for ending in ["xlsx", "ods", "xls", "json", *(f"{codec}.parquet" for codec in codecs)]:
        found = documents(f"frame.{ending} --period day")
        assert [{key: row[key] for key in expected[0]} for row in found] == expected, ending
        assert [row["period"] for row in found] == list(frame["date"].astype(str)), ending
        assert [float(row["number"] or -1) for row in found[:4]] == [0, 1, -1, 3], ending


def pandas_reads_results() -> None:
    run(SEMLAT, "train lda sample.csv --topics 5 -o m.slm")
    # The second has several row groups.
    Path("many.txt").write_text("flour and dough\nthe stars\n" * 200_000, encoding="utf-8")
    for command in [
        "transform m.slm sample.csv --keep-columns",
        "transform m.slm many.txt",
        "relevance m.slm sample.csv --reference-where label=baking",
        "topics m.slm",
        "evaluate m.slm sample.csv",
    ]:
        run(SEMLAT, f"{command} -o result.parquet")
        run(SEMLAT, f"{command} -o result.csv")
        expected = pd.read_csv("result.csv", dtype={"id": str})
        pd.testing.assert_frame_equal(pd.read_parquet("result.parquet"), expected, check_dtype=False)


def pyldavis_takes_the_arrays() -> None:
    run(SEMLAT, "train lda sample.csv --topics 5 --phrases -o m.slm")
    run(SEMLAT, "export m.slm sample.csv --format pyldavis -o arrays.npz")
    shown = pyLDAvis.prepare(**np.load("arrays.npz"), sort_topics=False, start_index=0, n_jobs=1).topic_info
    for topic in rows("topics m.slm --top 3"):
        words = shown[shown["Category"] == f"Topic{topic['topic']}"].set_index("Term")["logprob"]
        np.testing.assert_allclose(np.exp(words[topic["words"]]), topic["weights"], rtol=1e-3)


def mallets_state_gives_its_topics() -> None:
    frame = pd.read_csv(SAMPLE)
    frame.to_csv("lines.txt", sep="\t", header=False, index=False)
    assert documents("lines.txt") == documents(str(SAMPLE))
    run(MALLET, "import-file --input lines.txt --output sample.mallet --keep-sequence --remove-stopwords")
    run(
        MALLET,
        "train-topics --input sample.mallet --num-topics 5 --optimize-interval 10 --random-seed 1 "
        "--output-state state.gz --output-topic-keys keys.txt --output-doc-topics shares.txt",
    )
    run(SEMLAT, "import state.gz -o mallet.slm")
    theirs = [line.split("\t") for line in lines("keys.txt")]
    assert [topic["words"] for topic in rows("topics mallet.slm --top 20")] == [key[2].split() for key in theirs]
    ours = [line.split("\t") for line in run(SEMLAT, "export mallet.slm --format mallet-topic-keys").splitlines()]
    assert [(a, float(b), c) for a, b, c in ours] == [(a, float(b), c) for a, b, c in theirs]

    run(SEMLAT, "export mallet.slm lines.txt --format mallet-doc-topics -o ours.txt")
    inferred, sampled = (pd.read_csv(name, sep="\t", header=None) for name in ["ours.txt", "shares.txt"])
    assert inferred[[0, 1]].equals(sampled[[0, 1]])
    # MALLET's shares are one draw, and semlat's an expectation.
    assert np.abs(inferred.iloc[:, 2:] - sampled.iloc[:, 2:]).to_numpy().mean() < 0.03


CHECKS: list[Callable[[], None]] = [
    gensim_loads_the_exports,
    scikit_learn_loads_the_exports,
    semlat_loads_gensims_corpora,
    semlat_loads_scikit_learns_corpora,
    semlat_reads_data_frames,
    pandas_reads_results,
    pyldavis_takes_the_arrays,
    mallets_state_gives_its_topics,
]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_sample()
        for check in CHECKS:
            check()
            print(f"ok: {check.__name__}")
    print(f"exchange: {len(CHECKS)} passed, 0 failed")
