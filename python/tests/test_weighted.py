"""LSA and PCA factorise a weighted matrix as it is."""

import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import semlat
import sklearn.decomposition
from sklearn.feature_extraction.text import TfidfVectorizer


@pytest.fixture
def texts(sample):
    return pd.read_csv(sample)["text"]


def assert_agrees(ours, theirs, matrix, tolerance=1e-4):
    """Up to each component's sign, on half of the rows as new ones."""
    ours.fit(matrix)
    theirs.fit(matrix)
    signs = np.sign((ours.components_ * theirs.components_).sum(axis=1))
    np.testing.assert_allclose(ours.singular_values_, theirs.singular_values_, rtol=tolerance)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_, atol=tolerance)
    np.testing.assert_allclose(ours.components_ * signs[:, None], theirs.components_, atol=20 * tolerance)
    expected = theirs.transform(matrix[::2])
    np.testing.assert_allclose(ours.transform(matrix[::2]) * signs, expected, atol=20 * tolerance * abs(expected).max())


def exact_pairs(size):
    svd = sklearn.decomposition.TruncatedSVD(size, algorithm="arpack", random_state=0)
    pca = sklearn.decomposition.PCA(size, svd_solver="arpack", random_state=0)
    return [(semlat.LSA(size), svd), (semlat.PCA(size), pca)]


def test_tfidf_weights_give_the_components_of_scikit_learn(texts):
    weights = TfidfVectorizer().fit_transform(texts)
    for ours, theirs in exact_pairs(4):
        assert_agrees(ours, theirs, weights)


@pytest.mark.parametrize("shape, scale", [((40, 9), 1), ((9, 40), 1e-25), ((40, 9), 1e25), ((300, 280), 1)])
def test_signs_zero_rows_and_zero_columns_are_kept_at_any_scale(shape, scale):
    random = np.random.default_rng(1)
    matrix = (random.normal(size=(shape[0], 3)) * [9, 5, 3]) @ random.normal(size=(3, shape[1]))
    matrix += random.normal(1, 0.1, shape)
    matrix[2] = matrix[:, 4] = 0
    for ours, theirs in exact_pairs(3):
        assert_agrees(ours, theirs, matrix * scale)


def test_whole_numbers_are_counts_unless_weighting_is_none():
    matrix = np.random.default_rng(1).poisson(0.4, (30, 12))
    values = np.linalg.svd(matrix, compute_uv=False)[:3]
    np.testing.assert_allclose(semlat.LSA(3, weighting="none").fit(matrix).singular_values_, values, rtol=1e-5)
    assert semlat.LSA(3).fit(matrix).singular_values_[0] < 0.9 * values[0]
    with pytest.raises(semlat.SettingError, match="matrix"):
        semlat.LSA(1, weighting="none").fit(["frogs sing", "newts swim"])


def test_the_model_is_saved_and_pickled_and_refuses_text(texts, binary, sample, tmp_path):
    vectorizer = TfidfVectorizer()
    weights = vectorizer.fit_transform(texts)
    words = vectorizer.get_feature_names_out()
    model = semlat.PCA(3).fit(weights, words=words)
    assert "weights" in repr(model.summary_)
    model.save(tmp_path / "m.slm")
    shuffled = pd.DataFrame(weights.toarray(), columns=words).sample(frac=1, axis=1, random_state=0)
    for copy in model, pickle.loads(pickle.dumps(model)), semlat.load(tmp_path / "m.slm"):
        assert list(copy.words_) == list(words)
        for same in weights, shuffled:
            np.testing.assert_array_equal(copy.transform(same), model.transform(weights))
        for call in copy.transform, copy.report, lambda texts, copy=copy: semlat.transform(copy, texts):
            with pytest.raises(semlat.InputError, match="fitted on a weighted matrix"):
                call(texts)
    assert semlat.load(tmp_path / "m.slm").weighting == "none"
    assert len(semlat.topics(model)) > 0
    done = subprocess.run([binary, "transform", tmp_path / "m.slm", sample], capture_output=True, check=False)
    assert done.returncode == 1 and b"fitted on a weighted matrix" in done.stderr


def test_what_does_not_fit_a_weighted_matrix_is_named():
    matrix = np.random.default_rng(1).random((8, 4))
    with pytest.warns(semlat.SemlatWarning, match="stem, min_df|min_df, stem"):
        model = semlat.LSA(2, stem=True, min_df=2).fit(matrix)
    with pytest.raises(semlat.InputError, match="X has 3 features"):
        model.transform(matrix[:, :3])
    with pytest.raises(semlat.InputError, match="single precision"):
        model.transform(matrix * 1e300)
    with pytest.raises(semlat.InputError, match="n_components"):
        semlat.LSA(5).fit(matrix)
    with pytest.raises(semlat.InputError, match="whole counts"):
        semlat.LDA(2).fit(scipy.sparse.csr_array(matrix))
