"""The classifiers and TF-IDF as estimators."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import semlat
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB


@pytest.fixture
def posts(sample):
    return pd.read_csv(sample)


CASES = [
    (semlat.NaiveBayes(smoothing=0.5), "nb --smoothing 0.5"),
    (semlat.SVM(cost=2, stem=True), "svm --cost 2 --stem"),
    (semlat.Logistic(class_weight="balanced"), "logistic --class-weight balanced"),
]


@pytest.mark.parametrize("estimator, arguments", CASES, ids=["nb", "svm", "logistic"])
def test_labels_from_y_a_frame_or_a_file_give_the_binarys_model(estimator, arguments, posts, sample, cli, tmp_path):
    cli("train", *arguments.split(), sample, "-o", "cli.slm")
    rows = cli("predict", "cli.slm", sample)
    given = [(posts["text"], posts["label"]), (posts,), (pl.read_csv(sample),), (sample,)]
    models = [clone(estimator).fit(*data) for data in given]
    loaded = semlat.load(tmp_path / "cli.slm")
    for model in *models, pickle.loads(pickle.dumps(models[0])), loaded, clone(loaded).fit(posts):
        model.save(tmp_path / "python.slm")
        assert (tmp_path / "python.slm").read_bytes() == (tmp_path / "cli.slm").read_bytes()
        assert list(model.predict(posts["text"])) == [row["label"] for row in rows]
        scores = model.decision_function if isinstance(model, semlat.SVM) else model.predict_proba
        np.testing.assert_allclose(scores(posts), [list(row["scores"].values()) for row in rows], atol=1e-6)


def test_naive_bayes_has_the_probabilities_of_scikit_learn(posts):
    counts = CountVectorizer().fit_transform(posts["text"])
    # As text, 10 would come before 9.
    numbers = pd.factorize(posts["label"])[0] + 8
    ours = semlat.NaiveBayes(smoothing=1.0, weighting="count", keep_all=True).fit(counts, numbers)
    theirs = MultinomialNB().fit(counts, numbers)
    np.testing.assert_array_equal(ours.classes_, theirs.classes_, strict=True)
    np.testing.assert_allclose(ours.predict_proba(counts), theirs.predict_proba(counts), atol=1e-9)
    assert ours.score(counts, numbers) == theirs.score(counts, numbers)


def test_predictions_are_the_callers_own_values(posts):
    first = posts["label"] == posts["label"][0]
    for y in first, first * 1.0, first.map({True: " x ", False: "y"}), pl.Series(first * 7), first.astype("category"):
        model = semlat.SVM().fit(posts["text"], y)
        assert model.predict(posts["text"]).tolist() == list(y)
        assert np.array_equal(model.decision_function(posts["text"]) > 0, np.array(y) == model.classes_[1])
    frame = posts.assign(kind=first * 3)
    assert semlat.SVM(label_column="kind").fit(frame).predict(frame).tolist() == list(frame["kind"])


def test_missing_labels_are_left_out_and_documents_of_no_known_word_draw_a_warning(posts):
    model = semlat.NaiveBayes().fit(posts["text"], posts["label"].where(posts.index % 10 > 0))
    assert ("left out", "6 documents with no label") in model.summary_
    assert list(model.classes_) == sorted(set(posts["label"]))
    with pytest.warns(semlat.SemlatWarning, match="1 of 2 documents"):
        assert len(model.predict(["dough", "zzz"])) == 2
    assert model.predict([]).shape == (0,)
    with pytest.raises(semlat.InputError, match="60 documents, and there are 59"):
        model.fit(posts["text"], posts["label"][1:])


def test_features_are_an_estimator_or_a_file(posts, sample, cli, tmp_path):
    cli("train", "lsa", sample, "-k", "6", "-o", "lsa.slm")
    cli("train", "svm", sample, "--features", "lsa.slm", "-o", "cli.slm")
    fitted = semlat.LSA(6).fit(posts["text"])
    for features in fitted, FrozenEstimator(fitted), semlat.LSA(6), tmp_path / "lsa.slm":
        semlat.SVM(features=features).fit(posts["text"], posts["label"]).save(tmp_path / "python.slm")
        assert (tmp_path / "python.slm").read_bytes() == (tmp_path / "cli.slm").read_bytes()
    clone(semlat.load(tmp_path / "cli.slm")).fit(posts).save(tmp_path / "again.slm")
    assert (tmp_path / "again.slm").read_bytes() == (tmp_path / "cli.slm").read_bytes()
    search = GridSearchCV(semlat.SVM(features=semlat.LSA()), {"features__n_components": [1, 6]}, cv=2)
    assert search.fit(posts["text"], posts["label"]).best_params_ == {"features__n_components": 6}


def test_a_holdout_is_scored(posts):
    assert semlat.SVM().fit(posts).holdout_scores_ is None
    assert len(semlat.SVM(holdout=0.3).fit(posts).holdout_scores_) > 0


def test_tfidf_has_the_weights_of_scikit_learn_in_the_matrixs_own_columns(posts):
    counts = CountVectorizer().fit_transform(posts["text"])
    for ours, theirs in ({}, {}), ({"sublinear": True, "normalize": False}, {"sublinear_tf": True, "norm": None}):
        model = semlat.TFIDF(keep_all=True, **ours).fit(counts)
        expected = TfidfTransformer(**theirs).fit(counts)
        np.testing.assert_allclose(model.idf_, expected.idf_)
        np.testing.assert_allclose(model.transform(counts).toarray(), expected.transform(counts).toarray(), rtol=1e-6)


def test_tfidf_of_text_is_the_binarys(posts, sample, cli, tmp_path):
    cli("train", "tfidf", sample, "--ngrams", "2", "--no-normalize", "-o", "cli.slm")
    loaded = semlat.load(tmp_path / "cli.slm")
    assert (loaded.ngrams, loaded.normalize) == (2, False)
    model = clone(loaded).fit(posts["text"])
    model.save(tmp_path / "python.slm")
    assert (tmp_path / "python.slm").read_bytes() == (tmp_path / "cli.slm").read_bytes()
    assert model.transform(posts["text"]).shape == (60, len(model.get_feature_names_out()))
    assert model.transform([]).shape == (0, len(model.words_))


@pytest.mark.parametrize("weights", [{0: 1, 1: 5}, {1: 5}, {}, [1, 5]])
def test_weights_for_each_class_are_refused_with_the_choices(weights, sample):
    with pytest.raises(semlat.SettingError, match="class_weight must be 'balanced' or None"):
        semlat.SVM(class_weight=weights).fit(sample)
    with pytest.raises(semlat.SettingError, match="class_weight must be 'balanced' or None"):
        semlat.train("nb", sample, class_weight=weights)
