"""Every shape of input gives the right documents or names the fix, and documents with no known word stand out."""

import io
import json
import re
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import semlat
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


@pytest.fixture
def posts(sample):
    return pd.read_csv(sample).astype(object)


def lsa():
    return semlat.LSA(4)


ONE_COLUMN = {
    "polars frame": lambda values: pl.DataFrame({"text": values}),
    "polars query": lambda values: pl.LazyFrame({"text": values}),
    "polars series": pl.Series,
    "arrow table": lambda values: pa.table({"text": values}),
    "arrow batch": lambda values: pa.record_batch({"text": values}),
    "arrow array": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([values[:7], values[7:]]),
    "pandas frame": lambda values: pd.DataFrame({"text": values}),
    "array": lambda values: np.array(values, object).reshape(-1, 1),
    "structured array": lambda values: np.array([(value,) for value in values], [("text", object)]),
    "one-item lists": lambda values: [[value] for value in values],
    "one-item tuples": lambda values: zip(values),
}


@pytest.mark.filterwarnings("ignore:.*no word that the model knows")
@pytest.mark.parametrize("shape", ONE_COLUMN.values(), ids=ONE_COLUMN)
def test_one_column_of_any_library_gives_a_document_for_each_row(shape, posts):
    texts = [*posts["text"], None]
    labels = [*posts["label"], None]
    model = lsa().fit(texts)
    np.testing.assert_array_equal(lsa().fit_transform(shape(texts)), model.transform(texts))
    page = model.report(shape(texts), by=shape(labels), ids=shape(labels)).html
    assert page.replace('"column":"text"', '"column":"group"') == model.report(texts, by=labels, ids=labels).html


UNFIT = {
    "polars columns": (lambda posts: pl.DataFrame(posts.to_dict("list")).get_columns(), "one string for each"),
    "polars structs": (lambda posts: pl.DataFrame(posts.to_dict("list")).to_struct(), "record['text']"),
    "arrow batches": (lambda posts: pa.Table.from_pandas(posts).to_batches(), "whole table"),
    "pandas chunks": (lambda posts: pd.read_csv(io.StringIO(posts.to_csv()), chunksize=9), "whole table"),
    "dict of columns": (lambda posts: posts.to_dict("list"), "one of its columns"),
    "records": (lambda posts: posts.to_dict("records"), "record['text']"),
    "named tuples": (lambda posts: posts.itertuples(), "record['text']"),
    "array": (lambda posts: posts.to_numpy(str), "array[:, 0]"),
    "pairs": (lambda posts: list(zip(posts["id"], posts["text"], strict=True)), "one string for each"),
    "list of one column": (lambda posts: [posts["text"]], "one string for each"),
    "set": (lambda posts: set(posts["text"]), "give a list"),
    "string": (lambda posts: posts["text"][0], "[text]"),
}


@pytest.mark.parametrize("shape, fix", UNFIT.values(), ids=UNFIT)
def test_what_is_neither_a_table_nor_a_column_is_refused_with_the_fix_by_every_function(shape, fix, posts):
    model = semlat.LDA(2, n_iter=2).fit(posts["text"])
    for call in [
        lsa().fit,
        lsa().fit_transform,
        model.transform,
        model.known_tokens,
        model.perplexity,
        model.report,
        lambda documents: semlat.coherence(model, documents),
        lambda documents: semlat.coherence([["dough", "oven"]], documents),
        lambda documents: semlat.relevance(model, documents, posts["text"]),
        lambda documents: semlat.relevance(model, posts["text"], documents),
    ]:
        with pytest.raises(semlat.InputError, match=re.escape(fix)):
            call(shape(posts))


def test_a_table_is_no_column_of_labels_or_list_of_words(posts):
    model = lsa().fit(posts["text"])
    for table in posts, pl.DataFrame(posts.to_dict("list")), posts.to_dict("records"), posts.to_numpy():
        for name in "by", "dates", "ids":
            with pytest.raises(semlat.InputError, match="column"):
                model.report(posts["text"], **{name: table})
    assert "dough" in model.vocabulary_
    for words in pd.DataFrame({"word": ["dough"]}), pl.DataFrame({"word": ["dough"]}), pa.array(["dough"]):
        assert "dough" not in semlat.LSA(4, extra_stop_words=words).fit(posts["text"]).vocabulary_


def test_tokens_stay_tokens_in_a_column_of_lists_and_where_they_are_phrases(posts):
    tokens = [[*text.split(), "New York City"] for text in posts["text"]]
    model = semlat.LSA(4, keep_all=True).fit(tokens)
    assert list(model.known_tokens([["New York City"]])) == [1]
    for column in pl.Series(tokens), pa.array(tokens), pl.DataFrame({"tokens": tokens}):
        np.testing.assert_array_equal(model.transform(column), model.transform(tokens))
    titles = [["war and peace in europe", "a"], ["b", "the origin of all species"]]
    assert titles[0][0] in semlat.LSA(1, keep_all=True, pretokenized=True).fit(titles).vocabulary_


def test_tables_of_counts_name_their_words_and_may_not_number_their_rows(posts):
    vectorizer = CountVectorizer()
    counts = pd.DataFrame(vectorizer.fit_transform(posts["text"]).toarray(), columns=vectorizer.get_feature_names_out())
    expected = lsa().fit_transform(counts)
    for table in pl.DataFrame(counts.to_dict("list")), pa.Table.from_pandas(counts):
        np.testing.assert_array_equal(lsa().fit_transform(table), expected)
    saved = counts.to_csv().encode()
    with_ids = counts.assign(id=7 * counts.index + 100)
    for table in pd.read_csv(io.BytesIO(saved)), pl.read_csv(saved), counts.reset_index(), with_ids:
        with pytest.raises(semlat.InputError, match="numbers the rows"):
            lsa().fit(table)


@pytest.mark.parametrize(
    "model",
    [semlat.LDA(3, n_iter=9), semlat.PLSI(3, n_iter=9), semlat.LSA(3), semlat.PCA(3), semlat.Word2Vec(3, n_iter=1)],
    ids=lambda model: type(model).__name__,
)
def test_a_document_with_no_known_word_is_a_row_of_zeros_and_draws_a_warning(model, posts):
    pipeline = make_pipeline(model, LogisticRegression()).fit(posts["text"], posts["label"])
    documents = ["dough oven zzz", "zzz", None]
    assert list(model.known_tokens(documents)) == [2, 0, 0]
    with pytest.warns(semlat.SemlatWarning, match="2 of 3 documents .* position 1"):
        assert list(model.transform(documents).any(axis=1)) == [True, False, False]
    with pytest.warns(semlat.SemlatWarning, match="2 of 3 documents"):
        assert len(pipeline.predict(documents)) == 3


@pytest.mark.filterwarnings("ignore:.*no word that the model knows")
def test_documents_with_no_known_word_are_not_each_others_nearest(posts):
    shares = semlat.LDA(3, n_iter=9).fit(posts["text"]).transform(["dough", "zzz", "oven", "yyy"])
    distances = semlat.pairwise(shares, metric="jensen-shannon")
    assert np.array_equal(np.isfinite(distances), np.outer([1, 0, 1, 0], [1, 0, 1, 0]))
    values, places = semlat.pairwise(shares, metric="jensen-shannon", top=2)
    assert places.tolist() == [[2, -1], [-1, -1], [0, -1], [-1, -1]]
    assert np.array_equal(np.isnan(values), places < 0)


def test_a_report_without_text_has_no_word_or_index_of_a_single_document(posts):
    posts.loc[0, "text"] += " zanzibar" * 30
    texts = posts.set_index(posts["text"].str[-40:])["text"]
    for model in semlat.LDA(3, n_iter=9, keep_all=True), semlat.LSA(9, keep_all=True):
        model.fit(texts)
        assert "zanzibar" in model.report(texts).html
        assert "zanzibar" not in model.report(texts, by=texts, text=False).html


def test_a_fit_warns_when_a_few_long_documents_hold_most_tokens(posts):
    with pytest.warns(semlat.SemlatWarning, match="1 of the 61 training documents"):
        model = semlat.LDA(3, n_iter=2).fit([*posts["text"], "dough oven " * 2000])
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', model.report(posts["text"]).html, re.DOTALL)[1])
    np.testing.assert_allclose([topic["share"] for topic in data["own"]["topics"]], model.token_shares_, rtol=1e-3)


def test_a_polars_table_with_one_long_text_takes_no_more_memory_than_its_texts():
    table = pl.DataFrame({"text": ["dough oven " * 10_000] + ["star moon"] * 1000})
    tracemalloc.start()
    semlat.LSA(1).fit(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Padded to the longest, the texts would take 440 MB.
    assert peak < 20e6
