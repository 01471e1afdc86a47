"""A data frame is read as its file would be, and documents of any form take further columns."""

import datetime
import decimal
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import semlat
from sklearn.feature_extraction.text import CountVectorizer

pytestmark = pytest.mark.filterwarnings("ignore::semlat.SemlatWarning")


@pytest.fixture
def posts(sample):
    return pd.read_csv(sample)


@pytest.fixture
def classifier(cli, sample, tmp_path):
    cli("train", "nb", sample, "-o", "nb.slm")
    return tmp_path / "nb.slm"


def table_of_every_type():
    moment = datetime.datetime(2024, 3, 4, 5, 6, 7)
    return pa.table(
        {
            "body": ["frogs sing in the ponds at night", None, "NA", "trains run late in the autumn", "[removed]"],
            "label": pa.array(["a", "b", None, "a", "NA"]).dictionary_encode(),
            "count": [1, None, 3, 4, 5],
            "share": [0.1, float("nan"), 2.0, None, 1e21],
            "single": pa.array([0.1, None, 2, 3, 4], pa.float32()),
            "flag": [True, False, None, True, True],
            "time": [moment, None, moment.replace(hour=0, minute=0, second=0), moment, moment],
            "zoned": pa.array([moment, moment, None, moment, moment], pa.timestamp("ns", "Asia/Tokyo")),
            "day": [moment.date(), None, moment.date(), moment.date(), datetime.date(2025, 1, 1)],
            "price": [decimal.Decimal("1.50"), None, *[decimal.Decimal("2.25")] * 3],
            "tags": [["x", "y"], [], None, ["y"], ["é"]],
            "user": [{"name": "ann", "home": {"town": "Ely"}}, None, *[{"name": "bo", "home": {"town": "Rye"}}] * 3],
            "bytes": [b"abc", b"\xff", None, b"", b"d"],
        }
    )


FRAMES = {
    "arrow": lambda table: table,
    "pandas": lambda table: table.to_pandas(),
    "pandas with arrow types": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "polars query": lambda table: pl.from_arrow(table).lazy(),
}
OPTIONS = [
    {},
    {"where": {"tags": "y"}},
    {"where": {"user.home.town": "Rye"}, "id_column": "count"},
    {"date_column": "zoned", "period": "day", "label_column": "flag"},
    {"text_column": ["body", "tags"], "dedupe": True, "pieces": 2, "keep_na": True},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_frame_gives_the_corpus_and_notices_of_its_parquet_file(frame, options, tmp_path):
    table = table_of_every_type()
    file = tmp_path / "table.parquet"
    pq.write_table(table, file)
    of_file = semlat.prepare(file, tmp_path / "file.slc", **options)
    of_frame = semlat.prepare(frame(table), tmp_path / "frame.slc", **options)
    assert (tmp_path / "frame.slc").read_bytes() == (tmp_path / "file.slc").read_bytes()
    assert repr(semlat.Summary(of_frame[:-1])) == repr(semlat.Summary(of_file[:-1])).replace(str(file), "the table")


def test_estimators_read_a_frame_as_they_read_its_file(posts, sample):
    expected = semlat.LSA(3).fit_transform(sample)
    for frame in posts, pl.read_csv(sample), posts.to_records():
        np.testing.assert_array_equal(semlat.LSA(3).fit_transform(frame), expected)


def test_a_frame_with_two_likely_texts_names_the_option(posts, classifier):
    frame = pd.DataFrame({"one": posts["text"], "other": posts["text"]})
    with pytest.raises(semlat.InputError, match="text_column"):
        semlat.predict(classifier, frame)
    assert len(semlat.predict(classifier, frame[["one"]], text_column="one")) == len(posts)
    with pytest.raises(semlat.InputError, match="no column `one`"):
        semlat.predict(classifier, posts["text"], text_column="one")


def test_a_pandas_index_gives_the_ids_unless_it_is_the_positions_or_a_column_has_them(posts, classifier):
    def ids(documents, **options):
        return list(semlat.predict(classifier, documents, **options)["id"][:2])

    bare = posts.drop(columns="id")
    with warnings.catch_warnings(action="error"):
        assert ids(bare) == ids(bare["text"]) == ids(pd.concat([bare, bare])) == ["1", "2"]
        assert ids(posts[5:]) == ids(posts.set_index("id")[5:]) == list(posts["id"].astype(str)[5:7])
        assert ids(bare[5:].assign(key=bare.index[5:] * 2), id_column="key") == ["10", "12"]
    for documents in bare[5:], bare["text"][5:]:
        with pytest.warns(semlat.SemlatWarning, match="took the index as the ids of the .*, such as `5`"):
            assert ids(documents) == ["5", "6"]
    last = bare["label"].iloc[-1]
    assert ids(bare[5:], where={"label": last}) == list(map(str, bare[5:].query("label == @last").index[:2]))


def test_columns_are_added_to_documents_of_every_form(posts, sample, classifier):
    vectorizer = CountVectorizer()
    counts = pd.DataFrame(vectorizer.fit_transform(posts["text"]).toarray(), columns=vectorizer.get_feature_names_out())
    names = [f"post {row}" for row in range(len(posts))]
    for form in posts["text"], posts["text"].str.split(), counts, posts, sample:
        documents = semlat.with_columns(form, id=names, half=np.arange(len(posts)) % 2)
        rows = semlat.predict(classifier, documents, where={"half": 1}, keep_columns=["half"])
        assert list(rows["id"]) == names[1::2]
        assert set(rows["half"]) == {"1"}
        with pytest.raises(semlat.InputError, match="60 documents, and there are 2 values for `half`"):
            semlat.predict(classifier, semlat.with_columns(form, half=[0, 1]))


@pytest.mark.parametrize("documents", [[], np.zeros((0, 3)), pd.DataFrame({"text": [], "id": []}, dtype=str)])
def test_a_task_refuses_no_documents(documents, classifier):
    with pytest.raises(semlat.InputError, match="no documents"):
        semlat.predict(classifier, documents)


def test_a_cell_that_holds_itself_is_refused(classifier):
    endless = []
    endless.append(endless)
    frame = pd.DataFrame({"text": ["dough"], "tags": [None]})
    frame.at[0, "tags"] = endless
    with pytest.raises(semlat.InputError, match="nested"):
        semlat.predict(classifier, frame)


def test_rows_with_nested_and_missing_cells_become_frames_of_either_kind(classifier, posts):
    documents = semlat.with_columns(["dough oven", "zzz"], score_x=[1.5, None])
    labels = semlat.predict(classifier, documents, keep_columns=True)
    assert labels.to_pandas()["label"].isna().tolist() == labels.to_polars()["label"].is_null().to_list() == [0, 1]
    model = semlat.LSA(3).fit(posts)
    with_gap = semlat.relevance(model, ["dough oven", "zzz"], posts["text"][:20])
    assert with_gap.to_polars()["score"].is_null().to_list() == with_gap.to_pandas()["score"].isna().tolist() == [0, 1]
    for rows in semlat.topics(model), semlat.evaluate(classifier, posts), semlat.info(model):
        [nested, *_] = [field for field in rows if isinstance(rows[field][0], list | dict)]
        assert rows.to_pandas()[nested].tolist() == rows.to_polars()[nested].to_list() == list(rows[nested])
    weights = semlat.transform(semlat.TFIDF().fit(posts), ["dough", "zzz", "oven telescope"])
    assert [list(row) for row in weights.to_pandas()["vector"]][:2] == [["dough"], []]
    assert [len(row) for row in weights.to_polars()["vector"].to_list()] == [1, 0, 2]
