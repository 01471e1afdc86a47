"""The tasks that compare documents, on inputs that are in memory. test_parity.py has them on files."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import semlat
from sklearn.metrics.pairwise import cosine_similarity


@pytest.fixture(scope="module")
def posts(sample):
    return pd.read_csv(sample)


@pytest.fixture(scope="module")
def model(posts):
    return semlat.LSA(6, device="cpu").fit(posts["text"])


def test_a_list_of_queries_finds_what_each_finds_alone(model, posts):
    queries = ["bread dough", "telesc* -moon"]
    together = semlat.search(model, posts, queries, top=3)
    for number, query in enumerate(queries, start=1):
        alone = semlat.search(model, posts, query, top=3)
        assert set(alone["query"]) == {query}
        assert list(together["id"][together["query"] == str(number)]) == list(alone["id"])
    with pytest.raises(semlat.SettingError, match="exactly one"):
        semlat.search(model, posts, "bread", like="baking-1")


def test_word_similarity_may_come_from_a_model_in_memory(model, posts, tmp_path):
    words = semlat.Word2Vec(8, n_iter=1, min_count=2, device="cpu").fit(posts["text"])
    words.save(tmp_path / "words.slm")
    scores = [
        semlat.search(words, posts, "bread dough", word_similarity=source, word_neighbors=5)["score"].tolist()
        for source in (words, tmp_path / "words.slm", "levenshtein")
    ]
    assert scores[0] == scores[1] != scores[2]
    with pytest.raises(semlat.ModelFileError, match="word vectors"):
        semlat.search(words, posts, "bread", word_similarity=model)


def test_seeds_in_a_list_are_taken_as_they_are(model, posts):
    # In a file, the first would be a header.
    seeds = ["text", "bread dough oven", "telescope planet"]
    with pytest.warns(semlat.SemlatWarning, match="no word of the seed `text`"):
        found = semlat.cluster(model, posts, seeds=seeds)
    assert list(found.tables["summary"]["seed"]) == seeds
    assert set(posts["label"][found["cluster"] == 1]) == {"baking"}
    assert found.tables["summary"]["documents"].sum() == (found["cluster"] >= 0).sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "with clusters, or texts to gather around with seeds"),
        ({"seeds": []}, "at least one text"),
        ({"clusters": 0}, "clusters must be at least 1"),
        ({"clusters": 2, "threshold": 0.1}, "threshold cannot be used with clusters"),
    ],
)
def test_clustering_names_the_keyword_at_fault(options, message, model, posts):
    with pytest.raises(semlat.SettingError, match=message):
        semlat.cluster(model, posts, **options)


def test_the_pairs_of_documents_are_those_of_their_vectors(model, posts):
    vectors = model.transform(posts["text"])
    pairs = semlat.pairwise(posts[:5], posts, model=model)
    np.testing.assert_allclose(pairs.matrix, semlat.pairwise(vectors[:5], vectors, n_jobs=-1), atol=1e-6)
    assert list(pairs.other_ids) == list(posts["id"])
    assert np.shares_memory(pairs["value"], pairs.matrix)
    _, places = semlat.pairwise(vectors, top=1)
    assert list(semlat.pairwise(posts, model=model, top=1)["other"]) == list(posts["id"][places[:, 0]])


def test_a_filters_scores_stay_in_input_order_when_its_rows_are_sorted(model, posts):
    found = semlat.relevance(model, posts, reference_where={"label": "baking"}, recall=0.8, sort=True)
    order = pd.Index(posts["id"]).get_indexer(found["id"])
    assert list(found["score"]) == sorted(found.scores, reverse=True) == list(found.scores[order])
    assert list(found["keep"]) == list(found.keep[order])
    summary = found.tables["summary"]
    assert (summary["threshold"][0], summary["expected_recall"][0]) == (found.threshold, found.expected_recall)
    with pytest.raises(semlat.InputError, match="reference_where"):
        semlat.relevance(model, posts, reference_where={"label": "sailing"})


def test_groups_are_compared_with_a_reference_in_memory(model, posts):
    found = semlat.compare(model, posts, ["Knead the dough and bake the bread.", "Flour, yeast and a hot oven."])
    is_baking = found["group"] == "baking"
    assert is_baking.any()
    assert (found["mean"][is_baking] > found["other_mean"][is_baking]).all()
    assert set(found.tables["curves"]["group"]) == set(posts["label"])


@pytest.mark.filterwarnings("error::semlat.SemlatWarning")
def test_nothing_is_said_of_a_references_index(model, posts):
    reference = posts["text"][posts["label"] == "baking"]
    assert semlat.relevance(model, posts["text"], reference, recall=0.8).keep[reference.index].mean() >= 0.8


@pytest.mark.parametrize("form", ["sorted", "shuffled", "zeros", "repeats", "wide"])
def test_a_sparse_matrix_is_read_as_scipy_reads_it(form):
    random = np.random.default_rng(0)
    # Several threads share this many cells, and some rows are empty.
    lengths = random.integers(0, 30, 6000)
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    rows = [random.choice(50, length, replace=form == "repeats") for length in lengths]
    columns = np.concatenate([np.sort(row) if form == "sorted" else row for row in rows]).astype(np.int32)
    values = random.integers(form != "zeros", 4, len(columns)).astype(np.float32)
    matrix = scipy.sparse.csr_array((values, columns, offsets), shape=(len(lengths), 50))
    if form == "wide":
        matrix.indices, matrix.indptr = columns.astype(np.int64), offsets.astype(np.int64)
    dense = matrix.toarray()
    found = semlat.pairwise(matrix[[1]], matrix)
    np.testing.assert_array_equal(matrix.indices, columns)
    np.testing.assert_allclose(found, cosine_similarity(dense[[1]], dense), atol=1e-6)
    np.testing.assert_array_equal(found, semlat.pairwise(dense[[1]], scipy.sparse.csr_array(dense)))


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_a_matrix_with_no_rows_is_named_as_that(form):
    empty = form(np.zeros((0, 3)))
    rows = form(np.ones((2, 3)))
    with pytest.raises(semlat.InputError, match=r"^b: it has no rows"):
        semlat.pairwise(rows, empty)
    with pytest.raises(semlat.InputError, match=r"^a: it has no rows"):
        semlat.pairwise(empty, metric="hellinger")
    assert semlat.pairwise(empty, rows).shape == (0, 2)
