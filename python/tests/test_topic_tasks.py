"""`topics`, `transform`, `explain`, `report` and `info`, with models and documents that are in memory."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import semlat

pytestmark = pytest.mark.filterwarnings("error::semlat.SemlatWarning")


@pytest.fixture(scope="module")
def posts(sample):
    return pd.read_csv(sample)


@pytest.fixture(scope="module")
def model(posts):
    return semlat.LDA(3, n_iter=5).fit(posts["text"])


def test_names_may_be_a_list_or_a_mapping_and_leave_the_model_alone(model, posts):
    with pytest.warns(semlat.SemlatWarning, match="names in order"):
        assert list(semlat.topics(model, names=["sky", "sea", "land"])["name"]) == ["sky", "sea", "land"]
    with pytest.warns(semlat.SemlatWarning, match="names by number"):
        vectors = semlat.transform(model, posts["text"], names={1: "sea"})
    assert list(vectors.to_pandas()) == ["id", "tokens", "topic_0", "topic_1_sea", "topic_2"]
    assert "name" not in semlat.topics(model).keys()  # noqa: SIM118


def test_groups_may_be_a_column_or_its_values(model, posts):
    by_name = semlat.topics(model, posts, by="label")
    by_values = semlat.topics(model, list(posts["text"]), by=list(posts["label"]))
    pd.testing.assert_frame_equal(by_values.to_pandas(), by_name.to_pandas())
    numbered = semlat.topics(model, posts["text"], by=posts.index % 2, baseline=0)
    assert set(numbered["against"]) == {"", "0"}
    with pytest.raises(semlat.SettingError, match="lambda_ cannot be used with documents"):
        semlat.topics(model, posts, lambda_=0.5)


def test_an_estimator_differs_from_the_task_only_where_no_word_is_known(model, posts):
    texts = ["zzzz", *posts["text"]]
    vectors = semlat.transform(model, texts)
    with pytest.warns(semlat.SemlatWarning, match="position 0"):
        own = model.transform(texts)
    np.testing.assert_array_equal(own[1:], vectors["vector"][1:])
    assert vectors["tokens"][0] == own[0].sum() == 0
    assert vectors["vector"][0].sum() == pytest.approx(1)
    assert model.transform([]).shape == (0, 3)


def test_tfidf_vectors_are_a_sparse_matrix_of_the_printed_weights(cli, sample, posts, tmp_path):
    cli("train", "tfidf", sample, "-o", "tfidf.slm")
    printed = cli("transform", "tfidf.slm", sample)
    vectors = semlat.transform(tmp_path / "tfidf.slm", posts.assign(vector="mine"), keep_columns="vector")
    assert scipy.sparse.issparse(vectors["vector"])
    assert vectors["vector"].shape == (len(printed), len(vectors.feature_names))
    frame = vectors.to_pandas()
    assert set(frame["vector_original"]) == {"mine"}
    for found, row in zip(frame["vector"], printed, strict=True):
        assert found == pytest.approx(row["vector"])


def test_one_text_is_explained_without_an_id_and_a_number_picks_one_of_several(model, posts):
    alone = semlat.explain(model, [posts["text"][1]], by_word=True)
    picked = semlat.explain(model, posts.assign(id=posts.index + 100), id=101, by_word=True)
    pd.testing.assert_frame_equal(alone.to_pandas(), picked.to_pandas())
    assert len(alone) == model.known_tokens(posts["text"])[1]


def test_a_report_has_its_summary_and_warns_of_quotations_only_when_saved(model, posts, tmp_path):
    report = semlat.report(model, posts)
    assert report.html == model.report(posts["text"], by=posts["label"], ids=posts["id"]).html
    assert report.html == model.report(posts).html
    assert "read" in dict(report.summary)
    with pytest.warns(semlat.SemlatWarning, match="no_text=True"):
        report.save(tmp_path / "report.html")
    assert semlat.report(model, posts, no_text=True).quoted == 0


def test_info_tells_a_model_from_documents(model, posts, tmp_path):
    model.save(tmp_path / "m.slm")
    for subject in model, tmp_path / "m.slm", str(tmp_path / "m.slm"):
        assert semlat.info(subject)["topics"][0] == 3
    assert semlat.info(posts)["documents"][0] == len(posts)
    with pytest.raises(semlat.SettingError, match="after `fit`"):
        semlat.info(semlat.LDA(3))


def test_a_plot_does_not_depend_on_those_drawn_before_it(model, tmp_path):
    for name in "first.svg", "second.svg":
        semlat.topics(model, plot=tmp_path / name)
    assert (tmp_path / "first.svg").read_text() == (tmp_path / "second.svg").read_text()
