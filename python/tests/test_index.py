"""BM25 and search indexes from Python."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import semlat
from sklearn.feature_extraction.text import CountVectorizer


@pytest.fixture(scope="module")
def posts(sample):
    return pd.read_csv(sample)


def test_a_bm25_score_is_the_weights_times_the_query_s_counts(posts, tmp_path):
    model = semlat.BM25(k1=1.2, b=0.5).fit(posts)
    query = "dough dough oven"
    counts = CountVectorizer(vocabulary=model.vocabulary_).transform([query])
    scores = (model.transform(posts) @ counts.T).toarray().ravel()
    hits = semlat.search(model, posts, query)
    np.testing.assert_allclose(hits["score"], np.sort(scores)[::-1][:10], rtol=1e-6)

    model.save(tmp_path / "m.slm")
    loaded = semlat.load(tmp_path / "m.slm")
    assert (type(loaded), loaded.k1, loaded.b) == (semlat.BM25, 1.2, 0.5)
    labels = semlat.SVM(features=model).fit(posts["text"], posts["label"])
    assert labels.score(posts["text"], posts["label"]) > 0.9


@pytest.mark.parametrize("model", [semlat.BM25(stem=True), semlat.LSA(5)], ids=["bm25", "lsa"])
def test_an_index_gives_the_rows_of_its_documents(model, posts, tmp_path):
    model.fit(posts)
    path = tmp_path / "posts.sli"
    semlat.index(model, posts, path)
    index = semlat.SearchIndex(path)
    assert len(index) == len(posts) == semlat.info(index)["documents"][0]
    for asked in {"query": 'bak* -"the oven"'}, {"queries": ["dough", "a planet"]}, {"like": "baking-1"}:
        expected = semlat.search(model, posts, keep_columns=True, **asked).to_pandas()
        for stored in index, path, str(path), pickle.loads(pickle.dumps(index)):
            pd.testing.assert_frame_equal(semlat.search(stored, keep_columns=True, **asked).to_pandas(), expected)

    words = ["dough", "planet", "oven", "telescope"] * 3
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda word: list(semlat.search(index, word)["id"]), words))
    assert found == [list(semlat.search(model, posts, word)["id"]) for word in words]


def test_an_index_is_not_given_documents_and_a_model_is(posts, tmp_path):
    model = semlat.BM25().fit(posts)
    semlat.index(model, posts, tmp_path / "posts.sli")
    with pytest.raises(semlat.SettingError, match="its own documents"):
        semlat.search(tmp_path / "posts.sli", posts, "dough")
    with pytest.raises(semlat.SettingError, match="give the documents"):
        semlat.search(model, query="dough")
    with pytest.raises(FileNotFoundError):
        semlat.SearchIndex(tmp_path / "missing.sli")


def test_a_file_of_words_refuses_counts_whose_columns_have_no_names(posts, tmp_path):
    model = semlat.BM25().fit(posts)
    model.save(tmp_path / "m.slm")
    semlat.index(model, posts, tmp_path / "posts.sli")
    counts = CountVectorizer(vocabulary=model.vocabulary_).transform(["dough oven"])
    with pytest.raises(semlat.InputError, match="not known which words"):
        semlat.search(tmp_path / "posts.sli", counts)
    with pytest.raises(semlat.InputError, match="not known which words"):
        semlat.search(tmp_path / "m.slm", posts, counts)
    with pytest.raises(semlat.InputError, match="not known which words"):
        semlat.transform(tmp_path / "m.slm", counts)
    named = pd.DataFrame(counts.toarray(), columns=model.words_)
    expected = semlat.search(model, posts, "dough oven")["id"]
    assert list(semlat.search(tmp_path / "posts.sli", named)["id"]) == list(expected)


def test_files_that_have_no_words_of_their_own_take_unnamed_counts(posts, tmp_path):
    counts = CountVectorizer().fit_transform(posts["text"])
    model = semlat.LSA(3).fit(counts)
    semlat.index(model, counts, tmp_path / "counts.sli")
    assert list(semlat.search(tmp_path / "counts.sli", counts[[4]], top=1)["id"]) == ["5"]
    np.save(tmp_path / "vectors.npy", model.transform(counts))
    assert len(semlat.cluster(tmp_path / "vectors.npy", counts, clusters=2)) == len(posts)
