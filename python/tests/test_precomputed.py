"""The user's own embeddings in place of a model, against NumPy, SciPy and scikit-learn."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
import semlat
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC


@pytest.fixture
def posts(sample):
    return pd.read_csv(sample)


@pytest.fixture
def vectors(posts):
    """Each label's documents lie around a centre of its own. Nothing in the vectors comes from the words."""
    random = np.random.default_rng(1)
    labels = pd.factorize(posts["label"])[0]
    centres = random.normal(size=(labels.max() + 1, 24))
    return (centres[labels] + 0.4 * random.normal(size=(len(posts), 24))).astype(np.float32)


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.html, re.DOTALL)[1])["own"]


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_clusters_are_scikit_learns_and_have_the_documents_words(metric, posts, vectors):
    found = semlat.cluster(vectors, posts, clusters=5, metric=metric)
    truth = KMeans(5, n_init=10, random_state=0).fit(normalize(vectors) if metric == "cosine" else vectors)
    assert adjusted_rand_score(truth.labels_, found["cluster"]) == 1
    summary = found.tables["summary"]
    assert summary["inertia"][0] == pytest.approx(truth.inertia_, rel=1e-4)
    assert "dough" in summary["words"][found["cluster"][0]]
    assert "the" not in np.concatenate(summary["words"])


def test_documents_need_no_words_and_a_row_of_zeros_has_no_cluster(posts, vectors):
    vectors[7] = 0
    with_words = semlat.cluster(vectors, posts, clusters=5)
    without = semlat.cluster(vectors, [""] * len(posts), clusters=5)
    np.testing.assert_array_equal(without["cluster"], with_words["cluster"])
    assert list(np.flatnonzero(without["cluster"] == -1)) == list(np.flatnonzero(with_words["tokens"] == 0)) == [7]
    assert not any(map(len, without.tables["summary"]["words"]))


def test_rows_stay_with_their_documents_through_filters_and_several_files(posts, vectors, tmp_path):
    posts.loc[5, "text"] = ""
    posts.loc[10, "text"] = posts["text"][0]
    paths = [tmp_path / "first.csv", tmp_path / "second.jsonl"]
    posts[:25].to_csv(paths[0], index=False)
    posts[25:].to_json(paths[1], orient="records", lines=True)
    posts.to_csv(tmp_path / "all.csv", index=False)
    semlat.prepare(posts, tmp_path / "all.slc")
    labels = list(posts["label"][[0, 3, 5, 10]].unique())
    kept = [row for row in np.flatnonzero(posts["label"].isin(labels)) if row != 10]
    for documents in posts, paths, tmp_path / "all.csv", tmp_path / "all.slc":
        found = semlat.transform(vectors, documents, where={"label": labels}, dedupe=True)
        assert list(found["id"]) == list(posts["id"][kept])
        np.testing.assert_array_equal(found["vector"], vectors[kept])


def test_an_index_in_another_order_is_refused(posts, vectors):
    frame = pd.DataFrame(vectors)
    shuffled = posts.sample(frac=1, random_state=0)
    for given, documents in (frame, shuffled), (frame.loc[shuffled.index], posts):
        with pytest.raises(semlat.InputError, match="in another order"):
            semlat.cluster(given, documents, clusters=5)
        with pytest.raises(semlat.InputError, match="in another order"):
            semlat.SVM(features=given).fit(documents)
    found = semlat.transform(frame.loc[shuffled.index], shuffled)
    np.testing.assert_array_equal(found["vector"], vectors[shuffled.index])


def test_the_nearest_documents_are_those_of_brute_force(posts, vectors):
    kept = np.flatnonzero(posts["label"] != "baking")
    liked = kept[-1]
    labels = list(posts["label"][kept].unique())
    found = semlat.search(vectors, posts, like=posts["id"][liked], top=20, where={"label": labels})
    cosines = cosine_similarity(vectors[kept[:-1]], vectors[[liked]])[:, 0]
    nearest = np.argsort(-cosines)[:20]
    assert list(found["id"]) == list(posts["id"][kept[nearest]])
    np.testing.assert_allclose(found["score"], cosines[nearest], atol=1e-5)
    assert posts["text"][kept[nearest[0]]].startswith(found["snippet"][0].rstrip("…"))


def test_a_classifier_has_the_margins_of_scikit_learn_however_it_gets_the_vectors(posts, vectors, tmp_path):
    # The features are standardised to a mean squared length of 4.
    scaled = StandardScaler().fit_transform(vectors) * np.sqrt(4 / vectors.shape[1])
    truth = LinearSVC(tol=1e-6, max_iter=100_000).fit(scaled, posts["label"]).decision_function(scaled)
    path = tmp_path / "m.slm"
    classes = semlat.train("svm", posts, vectors=vectors, output=path)
    assert "dough" in classes["words"][1]
    np.testing.assert_allclose(semlat.predict(path, posts, vectors=vectors)["scores"], truth, atol=0.1)
    with pytest.warns(semlat.SemlatWarning, match="trained on about 100%"):
        assert semlat.evaluate(path, posts, vectors=vectors)["accuracy"][0] == 1
    textless = semlat.SVM(features="precomputed").fit(vectors, posts["label"])
    for model in semlat.SVM(features=vectors).fit(posts), semlat.load(path), pickle.loads(pickle.dumps(textless)):
        np.testing.assert_allclose(model.decision_function(vectors), truth, atol=0.1)
    assert min(cross_val_score(semlat.load(path), vectors, posts["label"], cv=3)) == 1
    with pytest.raises(semlat.InputError, match="23 dimensions"):
        textless.predict(vectors[:, 1:])


def test_rows_stay_with_their_documents_in_folds_and_in_a_comparison(posts, vectors, tmp_path):
    posts.loc[[0, 7], "label"] = None
    # Only the vectors tell the labels apart.
    posts["text"] = [f"word{row} text" for row in range(len(posts))]
    own = tmp_path / "own.slm"
    terms = tmp_path / "terms.slm"
    shuffled = np.random.default_rng(0).permutation(vectors)
    assert semlat.train("svm", posts, vectors=vectors, folds=3, output=own)["accuracy"][0] == 1
    assert semlat.train("svm", posts, vectors=shuffled, folds=3)["accuracy"][0] < 0.5
    semlat.train("nb", posts, output=terms)
    new = posts.dropna(subset="label").assign(text="other text")
    assert list(semlat.predict(own, new, vectors=vectors[new.index], top=2)["label_1"]) == list(new["label"])
    both = semlat.evaluate([terms, own], new, vectors=vectors[new.index])
    assert both["wins"][1] == round(len(new) * (1 - both["accuracy"][0])) > 0


def test_relevance_is_the_median_cosine_with_the_rest_of_the_reference(posts, vectors):
    reference = np.flatnonzero(posts["label"] == "baking")
    # Only its vector can tell that this document is in the reference.
    posts.loc[reference[1], "text"] = ""
    cosines = cosine_similarity(vectors, vectors[reference])
    cosines[reference, np.arange(len(reference))] = np.nan
    picked = semlat.relevance(vectors, posts, reference_where={"label": "baking"}, recall=0.8)
    given = semlat.relevance(vectors, posts, posts.iloc[reference], reference_vectors=vectors[reference], recall=0.8)
    for found in picked, given:
        np.testing.assert_allclose(found.scores, np.nanmedian(cosines, axis=1), atol=1e-5)
        assert found.expected_recall >= 0.8 and set(posts["label"][found.keep]) == {"baking"}


def test_groups_are_compared_as_scipy_compares_them(posts, vectors):
    texts = ["one", "two", "three"]
    reference = np.random.default_rng(2).normal(size=(3, vectors.shape[1]))
    found = semlat.compare(vectors, posts, texts, reference_vectors=reference, index="mean")
    scores = cosine_similarity(vectors, reference).mean(axis=1)
    assert len(found) == 10
    for group, other, t in zip(found["group"], found["other"], found["welch_t"], strict=True):
        truth = scipy.stats.ttest_ind(*(scores[posts["label"] == name] for name in (group, other)), equal_var=False)
        assert t == pytest.approx(truth.statistic, abs=1e-3)


def test_maps_and_the_report_show_the_principal_components(posts, vectors):
    pca = PCA(10, svd_solver="full").fit(vectors)
    truth = pca.transform(vectors)
    page = data_of(semlat.report(vectors, posts))
    maps = [
        semlat.transform(vectors, posts, map="pca")["vector"],
        semlat.transform(vectors, posts, map="mds", metric="euclidean")["vector"],
        np.array([document["place"] for document in page["documents"]]),
    ]
    for points in maps:
        axes = truth[:, : points.shape[1]]
        np.testing.assert_allclose(points * np.sign((points * axes).sum(axis=0)), axes, atol=5e-3)
    np.testing.assert_allclose(page["variances"], pca.explained_variance_ratio_, rtol=2e-3)
    outermost = " ".join(posts["text"][np.argsort(-maps[2][:, 0])[:6]]).lower()
    positive, negative = page["sides"][0]
    assert positive and all(word in outermost for word in positive) and positive[0] not in negative


@pytest.mark.parametrize("rank", [0, 1, 20])
def test_the_map_of_many_rows_is_that_of_the_reference_on_any_number_of_threads(rank):
    random = np.random.default_rng(3)
    spread = random.normal(size=(9000, rank)) * 0.8 ** np.arange(rank)
    vectors = (spread @ random.normal(size=(rank, 20)) + 5).astype(np.float32)
    texts = [""] * len(vectors)
    runs = [{"device": "reference"}, {"device": "cpu", "threads": 1}, {"device": "cpu", "threads": 3}]
    truth, alone, together = (semlat.transform(vectors, texts, map="pca", **run)["vector"] for run in runs)
    np.testing.assert_allclose(alone, truth, atol=1e-3)
    np.testing.assert_array_equal(alone, together)


def test_a_report_without_text_has_no_word_that_one_document_has():
    texts = ["secret ant bee", "ant bee", "ant cow", "cow dog", "cow dog"]
    line = np.arange(1, 6.0)[:, None]
    assert "secret" in data_of(semlat.report(line, texts))["sides"][0][1]
    assert "secret" not in semlat.report(line, texts, no_text=True).html


def test_files_are_read_as_people_save_them(posts, vectors, tmp_path):
    vectors = vectors.astype(np.float16)
    forms = [vectors.astype(dtype) for dtype in ("<f2", ">f2", ">f4", "<f8", ">f8")]
    forms += [np.asfortranarray(vectors), np.asfortranarray(vectors[:, None], "f4"), vectors[:, None]]
    for form in forms:
        np.save(tmp_path / "v.npy", form)
        np.testing.assert_array_equal(semlat.transform(tmp_path / "v.npy", posts)["vector"], vectors)
    for form in *forms, vectors.tolist(), list(vectors), pd.Series(list(vectors)), pd.DataFrame(vectors):
        np.testing.assert_array_equal(semlat.transform(form, posts)["vector"], vectors)


def test_what_is_no_matrix_of_numbers_is_refused_by_name(posts, vectors, tmp_path):
    np.save(tmp_path / "column.npy", pd.Series(list(vectors)).to_numpy())
    np.save(tmp_path / "dict.npy", {"a": vectors})
    (tmp_path / "pickle.npy").write_bytes(pickle.dumps(vectors))
    with open(tmp_path / "archive.npy", "wb") as file:
        np.savez(file, vectors)
    for given, cause in [
        *((tmp_path / name, "pickled") for name in ("column.npy", "dict.npy", "pickle.npy")),
        (tmp_path / "archive.npy", "numpy.savez"),
        (pd.DataFrame(vectors).reset_index(), "'index' of the vectors numbers the rows"),
        (scipy.sparse.csr_array(vectors), "dense"),
        (vectors[0], r"shape \(24,\)"),
        ([[1.0, 2.0], [3.0]], "no matrix"),
        (posts, "matrix of numbers"),
        (vectors.astype(float) * 1e300, "row 1, column 1"),
    ]:
        with pytest.raises(semlat.InputError, match=cause):
            semlat.cluster(given, posts, clusters=2)
    with pytest.raises(semlat.SettingError, match="needs reference"):
        semlat.relevance(vectors, posts, reference_vectors=vectors, reference_where={"label": "baking"})


@pytest.mark.parametrize("kind", [semlat.SVM, semlat.Logistic])
def test_a_classifier_of_vectors_takes_an_empty_batch(kind):
    model = kind(features="precomputed", cost=1).fit(np.tile(np.eye(3), (4, 1)), [0, 1, 2] * 4)
    scores = model.decision_function if kind is semlat.SVM else model.predict_proba
    for empty in np.zeros((0, 3)), []:
        assert model.predict(empty).shape == (0,)
        assert model.predict(empty).dtype == model.classes_.dtype
        assert scores(empty).shape == (0, 3)
