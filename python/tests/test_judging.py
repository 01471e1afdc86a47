"""What `evaluate`, `split`, `import_model`, `export` and the diagnostics do that only Python can ask for."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import semlat
from scipy.stats import binomtest, bootstrap, t
from sklearn.metrics import accuracy_score, auc, f1_score, roc_auc_score

pytestmark = pytest.mark.filterwarnings("ignore::semlat.SemlatWarning")


def test_split_gives_each_document_the_side_that_the_saved_corpora_have(sample, tmp_path):
    posts = pd.read_csv(sample)
    rows = semlat.split(posts, holdout=0.3)
    assert list(rows["id"]) == list(posts["id"].astype(str))
    semlat.split(sample, holdout=0.3, output=tmp_path / "parts")
    for side in "train", "test":
        semlat.export(tmp_path / f"parts/{side}.slc", format="jsonl", output=tmp_path / "side.jsonl")
        saved = [json.loads(line)["id"] for line in (tmp_path / "side.jsonl").read_text().splitlines()]
        assert list(rows["id"][rows["side"] == side]) == saved


def test_labels_are_text_in_parquet_though_no_document_has_one(sample, tmp_path):
    semlat.train("nb", sample, output=tmp_path / "nb.slm")
    rows = tmp_path / "labels.parquet"
    semlat.predict(tmp_path / "nb.slm", ["zzzz", "qqqq"], output=rows)
    labels = pq.read_table(rows)["label"]
    assert labels.type == "string" and labels.null_count == 2


def test_imported_vectors_are_an_estimator_that_exports_them_again(tmp_path):
    (tmp_path / "in.txt").write_text("ant 1 0 0.5\nbee 0 1 0.25\n")
    model = semlat.import_model(tmp_path / "in.txt")
    assert isinstance(model, semlat.Word2Vec)
    assert list(model.words_) == ["ant", "bee"]
    assert ("read", "2 words of 3 dimensions, as glove") in model.summary_
    semlat.export(model, format="glove", output=tmp_path / "out.txt")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "out.txt", usecols=(1, 2, 3)), [[1, 0, 0.5], [0, 1, 0.25]])


def test_export_says_when_its_source_does_not_suit_the_format(tmp_path):
    texts = ["ant bee", "bee cow", "cow ant"]
    with pytest.raises(semlat.SettingError, match="needs a model"):
        semlat.export(texts, format="npy", output=tmp_path / "arrays")
    with pytest.raises(semlat.SettingError, match="takes no model"):
        semlat.export("any.slm", texts, format="jsonl", output=tmp_path / "tokens.jsonl")
    assert not list(tmp_path.iterdir())


def test_a_search_is_scored_on_queries_and_judgements_in_memory(sample, cli, tmp_path):
    cli("train", "tfidf", sample, "-o", "m.slm")
    documents = ["a planet", "dough and flour", "a star"]
    qrels = [[1, 0, 1, 1], [2, 0, 2, 1]]
    scores = semlat.evaluate(tmp_path / "m.slm", documents, queries=["planet", "flour"], qrels=qrels, device="cpu")
    assert (scores["map"][0], scores["queries"][0]) == (1, 2)


def test_a_classifier_keeps_its_roc_curves(sample, cli, tmp_path):
    cli("train", "nb", sample, "-o", "m.slm")
    cli("evaluate", "m.slm", sample, "--roc", "roc.csv")
    curves = semlat.evaluate(tmp_path / "m.slm", sample).tables["roc"]
    np.testing.assert_allclose(curves["true_positive_rate"], pd.read_csv(tmp_path / "roc.csv")["true_positive_rate"])


def noisy_posts(count, seed, classes=12):
    """Texts that only hint at their labels, which are numbers whose order is not that of their digits."""
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=count)
    words = (labels[:, None] + random.geometric(0.4, size=(count, 4))) % classes
    return pd.DataFrame({"label": labels, "text": [" ".join(f"w{word}" for word in row) for row in words]})


def macro_f1(truth, given):
    return f1_score(truth, given, average="macro")


def f1_difference(truth, first, second):
    """As `f1_score` would give it where every label is there, and quickly enough to resample."""

    def mean_f1(given):
        right = np.bincount(truth, truth == given)
        return np.mean(2 * right / np.bincount(np.concatenate([truth, given])))

    return mean_f1(second) - mean_f1(first)


def test_two_classifiers_are_scored_and_compared_as_scikit_learn_and_scipy_would():
    old, new = noisy_posts(300, 1), noisy_posts(500, 2)
    models = [semlat.NaiveBayes().fit(old), semlat.SVM().fit(old)]
    given = [model.predict(new["text"]) for model in models]
    margins = models[1].decision_function(new["text"])
    np.testing.assert_array_equal(given[1], models[1].classes_[margins.argmax(axis=1)])

    rows = semlat.evaluate(models, new)
    first, second = (labels == new["label"] for labels in given)
    wins, losses = int((second & ~first).sum()), int((first & ~second).sum())
    assert (rows["wins"][1], rows["losses"][1]) == (wins, losses)
    assert rows["mcnemar_p"][1] == pytest.approx(binomtest(wins, wins + losses).pvalue)
    f1 = [macro_f1(new["label"], labels) for labels in given]
    assert rows["f1_difference"][1] == pytest.approx(f1[1] - f1[0])
    interval = bootstrap((new["label"], *given), f1_difference, paired=True, method="percentile", rng=1)
    assert (rows["f1_low"][1], rows["f1_high"][1]) == pytest.approx(interval.confidence_interval, abs=0.002)

    curves = semlat.evaluate(models[1], new).tables["roc"].to_pandas()
    for label, curve in curves.groupby("label"):
        expected = roc_auc_score(new["label"] == int(label), margins[:, int(label)])
        assert auc(curve["false_positive_rate"], curve["true_positive_rate"]) == pytest.approx(expected)


def test_an_estimator_with_folds_keeps_its_scores_and_learns_from_all():
    posts = noisy_posts(300, 1)
    model = semlat.NaiveBayes(folds=4).fit(posts)
    scores = model.holdout_scores_
    assert (scores["folds"][0], scores["documents"][0]) == (4, 300)
    np.testing.assert_array_equal(model.predict_proba(posts), semlat.NaiveBayes().fit(posts).predict_proba(posts))


@pytest.mark.parametrize(("name", "score"), [("accuracy", accuracy_score), ("macro_f1", macro_f1)])
def test_the_intervals_of_folds_are_wilsons_with_a_jackknifes_variance(name, score):
    posts = noisy_posts(80, 3, classes=5)
    posts["text"] += [f" only{at}" for at in posts.index]
    row = semlat.SVM(folds=4).fit(posts).holdout_scores_
    confusion = np.array(row["confusion"][0])
    truth, given = np.repeat(np.indices(confusion.shape).reshape(2, -1), confusion.ravel(), axis=1)
    found = score(truth, given)
    assert row[name][0] == pytest.approx(found)
    variance = 79 * np.var([score(np.delete(truth, at), np.delete(given, at)) for at in range(80)])
    independent = min(80, found * (1 - found) / variance) / 1.75
    low, high = row[f"{name}_low"][0], row[f"{name}_high"][0]
    assert low < found < high
    # Each end of Wilson's interval is as many of its own standard errors from the score.
    for end in (low, high):
        assert abs(end - found) / np.sqrt(end * (1 - end) / independent) == pytest.approx(t.ppf(0.975, 79))


def test_scores_that_memory_cannot_hold_are_refused_and_the_best_labels_are_not():
    model = semlat.NaiveBayes(memory="100M").fit([f"w{at}" for at in range(1000)], range(1000))
    texts = [f"w{at % 1000}" for at in range(15_000)]
    with pytest.raises(semlat.LimitError, match="15000 x 1000"):
        model.predict_proba(texts)
    np.testing.assert_array_equal(model.predict(texts), np.arange(15_000) % 1000)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"top": 5, "by_class": True}, "top cannot be used with by_class"),
        ({"by_topic": True, "scores": "bound"}, "by_topic cannot be used with scores"),
        ({"metric": "cosine"}, "needs documents, queries and qrels"),
        ({"by_section": True}, "go with analogies"),
    ],
)
def test_options_that_do_not_go_together_are_refused_before_any_file_is_read(options, problem):
    with pytest.raises(semlat.SettingError, match=problem):
        semlat.evaluate("missing.slm", ["ant bee"], **options)


def test_devices_are_those_of_the_binary(cli):
    # The details are left out, since a GPU's free memory changes.
    assert list(semlat.devices()["name"]) == [row["name"] for row in cli("devices")]


def test_selftest_checks_the_engine_that_is_named():
    widest = semlat.devices()["details"][0].removeprefix("simd ").split(", ")[0]
    checks = semlat.selftest(device="cpu", simd=widest)
    assert set(checks["engine"]) == {f"cpu {widest}"}
    assert checks["passed"].all()


def test_bench_times_each_kernel_on_each_engine(sample):
    rows = semlat.bench(sample, kernels="gibbs", topics=[3, 5], iterations=1, device="reference")
    assert list(rows["topics"]) == [3, 3, 5, 5]
    assert rows["agrees"].all()
    assert (rows["seconds"] > 0).all()


def test_a_matrix_has_only_umass_which_is_that_of_its_text():
    counts = pd.DataFrame({"ant": [1, 1, 0], "bee": [1, 0, 1]})
    found = semlat.coherence([["ant", "bee"]], counts)
    assert list(found) == ["umass"]
    assert found["umass"] == semlat.coherence([["ant", "bee"]], ["ant bee", "ant", "bee"])["umass"]
