"""A saved model keeps its parameters, and work that memory cannot hold raises."""

import numpy as np
import pandas as pd
import pytest
import semlat
from sklearn.base import clone

ESTIMATORS = [
    semlat.LDA(3, method="online", n_iter=2, batch_size=7, decay=0.9, alpha=0.3, beta=0.1, min_tokens=8, random_state=4),
    semlat.LDA(3, n_iter=5, learn_priors=False, seed_words={"sky": ["Planets"]}, seed_weight=2, stem=True, language="en"),
    semlat.PLSI(3, n_iter=3, tempering=0.9, min_df=0.05, max_df=20, stop_words=[], strip_quoted=True),
    semlat.HDP(n_iter=4, min_gain=0.01, max_topics=9, beta=0.05, min_tokens=8),
    semlat.CTM(3, n_iter=3, restarts=2, seed_words={"sky": ["Planet"]}, min_tokens=8),
    semlat.PCA(4, weighting="tfidf", ngrams=2, max_words=80, phrase_threshold=0.2),
    semlat.FastText(4, n_iter=1, method="cbow", window=2, min_n=2, max_n=3, buckets=99, min_count=2, weighting="tfidf"),
]  # fmt: skip


@pytest.fixture
def texts(sample):
    return pd.read_csv(sample)["text"]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_a_loaded_estimator_transforms_and_fits_as_the_original(estimator, texts, tmp_path):
    model = clone(estimator).fit(texts)
    model.save(tmp_path / "first.slm")
    loaded = semlat.load(tmp_path / "first.slm")
    np.testing.assert_array_equal(loaded.transform(texts), model.transform(texts))
    clone(loaded).fit(texts).save(tmp_path / "again.slm")
    assert (tmp_path / "again.slm").read_bytes() == (tmp_path / "first.slm").read_bytes()


def test_a_weighting_that_is_set_after_the_fit_is_saved(texts, tmp_path):
    model = semlat.Word2Vec(4, n_iter=1).fit(texts).set_params(weighting="tfidf")
    model.save(tmp_path / "m.slm")
    assert semlat.load(tmp_path / "m.slm").weighting == "tfidf"


def test_a_model_that_stripped_quotations_strips_those_of_strings(cli, sample, tmp_path):
    cli("train", "lsa", sample, "--strip-quoted", "-k", "4", "-o", "m.slm")
    own = "Knead the dough and bake the loaf."
    reply, alone = semlat.load(tmp_path / "m.slm").transform([own + "\n> A telescope shows the moon.", own])
    np.testing.assert_array_equal(reply, alone)


def test_results_too_large_for_any_machine_raise():
    rows = np.ones((2_000_000, 1), np.float32)
    # The matrix takes 16 TB. The work beside it counts too, and the sum is rounded up to two digits.
    with pytest.raises(semlat.LimitError, match="2000000 x 2000000 values needs 17.0 TB"):
        semlat.pairwise(rows)
    with pytest.raises(semlat.LimitError, match="TB of memory"):
        semlat.pairwise(rows, top=1_000_000)
    with pytest.raises(semlat.LimitError, match="TB of memory"):
        semlat.pairwise(np.broadcast_to(np.float32(1), (2_000_000, 2_000_000)), top=1)
