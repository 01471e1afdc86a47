"""What `evaluate`, `split`, `import_model`, `export` and the diagnostics do that only Python can ask for."""

import json

import numpy as np
import pandas as pd
import pytest
import semlat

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
