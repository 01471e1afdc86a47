"""`pairwise`, `coherence`, `relevance` and reports."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import semlat
from scipy.spatial.distance import cdist


def test_pairwise_agrees_with_scipy():
    rows = np.random.default_rng(1).dirichlet(np.ones(7), 40)
    distances = cdist(rows, rows, "jensenshannon")
    found = semlat.pairwise(np.asfortranarray(rows[:9]), rows.astype(np.float32), metric="jensen-shannon")
    np.testing.assert_allclose(found, distances[:9], atol=1e-5)
    values, places = semlat.pairwise(rows, metric="jensen-shannon", top=3)
    np.testing.assert_array_equal(places, distances.argsort()[:, 1:4])
    np.testing.assert_allclose(values, np.sort(distances)[:, 1:4], atol=1e-5)
    sparse = scipy.sparse.coo_matrix(rows * (rows > 0.1))
    np.testing.assert_allclose(semlat.pairwise(sparse, rows), 1 - cdist(sparse.toarray(), rows, "cosine"), atol=1e-5)
    found = semlat.pairwise(scipy.sparse.csr_array(rows), metric="jensen-shannon")
    np.testing.assert_allclose(found, distances, atol=1e-5)
    with pytest.raises(semlat.InputError):
        semlat.pairwise(rows, rows[:, :3])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_row_meets_a_matrix_in_any_layout(dtype):
    rows = np.random.default_rng(2).normal(size=(3000, 37)).astype(dtype)
    cosines = 1 - cdist(rows[:1], rows, "cosine")
    unaligned = np.frombuffer(b"." + rows.tobytes(), dtype, offset=1).reshape(rows.shape)
    for others in rows, np.asfortranarray(rows), rows[::-1].copy()[::-1], unaligned:
        np.testing.assert_allclose(semlat.pairwise(rows[:1], others), cosines, atol=1e-6)
        values, places = semlat.pairwise(rows[:1], others, top=5)
        np.testing.assert_array_equal(places, (-cosines).argsort()[:, :5])
        np.testing.assert_array_equal(values, semlat.pairwise(rows[:9], others)[:1, places[0]])


@pytest.mark.parametrize("device", ["auto", "reference"])
@pytest.mark.parametrize("top", [None, 3])
def test_one_row_finds_a_bad_value_in_the_other_matrix(device, top):
    for column, bad in (0, np.nan), (30, np.inf), (36, -np.inf):
        rows = np.random.default_rng(3).normal(size=(3000, 37)).astype(np.float32)
        rows[2900, column] = bad
        with pytest.raises(semlat.InputError, match=f"b: row 2901, column {column + 1} "):
            semlat.pairwise(rows[:1], rows, top=top, device=device)


def test_coherence_and_relevance_are_those_of_the_binary(sample, cli, tmp_path):
    posts = pd.read_csv(sample)
    model = semlat.LDA(5).fit(posts["text"])
    model.save(tmp_path / "m.slm")
    rows = cli("evaluate", "m.slm", sample, "--by-topic")
    for name, scores in semlat.coherence(model, posts["text"]).items():
        np.testing.assert_allclose(scores, [row[name] for row in rows])
    assert model.perplexity(sample) == cli("evaluate", "m.slm", sample)[0]["perplexity"]
    # Four windows, with counts of 3 and 3, and 2 together.
    tokens = [["ant", "bee", "ant", "cow", "dog"], ["cow", "dog", "elk"]]
    assert semlat.coherence([["ant", "cow"]], tokens, window=3)["npmi"] == pytest.approx([-0.169925])

    reference = posts[posts["label"] == posts["label"][0]]
    reference.to_csv(tmp_path / "reference.csv")
    documents = ["zzz", *posts["text"].str[:90]]
    pd.DataFrame({"text": documents}).to_csv(tmp_path / "new.csv")
    rows = cli("relevance", "m.slm", "new.csv", "--reference", "reference.csv", "--recall", "0.8")
    found = semlat.relevance(model, documents, reference["text"], recall=0.8)
    np.testing.assert_allclose(found.scores, np.array([row["score"] for row in rows], dtype=float))
    assert list(found.keep) == [row["keep"] for row in rows] and not found.keep.all()


def test_a_notebook_gets_the_binarys_page_in_a_sandbox(sample, cli, tmp_path):
    posts = pd.read_csv(sample).assign(when=lambda posts: pd.date_range("2024-01-01", periods=len(posts), freq="5D"))
    posts.loc[3, "when"] = pd.NaT
    posts.to_csv(tmp_path / "posts.csv")
    model = semlat.LDA(5).fit(posts["text"])
    model.name_topics({2: "</iframe>"})
    model.save(tmp_path / "LDA.slm")
    cli("report", "LDA.slm", "posts.csv", "--date-column", "when", "-o", "cli.html")
    posts = posts.set_index("id")
    with pytest.warns(semlat.SemlatWarning, match="date is missing"):
        report = model.report(posts["text"], by=posts["label"], dates=posts["when"])
    with pytest.warns(semlat.SemlatWarning, match="quotes"):
        report.save(tmp_path / "python.html")
    assert (tmp_path / "python.html").read_text() == (tmp_path / "cli.html").read_text()
    frame = re.fullmatch(
        r'<iframe [^<>]*sandbox="allow-scripts"[^<>]* srcdoc="([^"<]*)"></iframe>', report._repr_html_()
    )
    assert html.unescape(frame[1]) == report.html
    with pytest.raises(semlat.InputError, match="there are 2 values"):
        model.report(posts["text"], by=["a", "b"])
