"""The estimators, against the command line and under scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.io
import semlat
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline


@pytest.fixture
def posts(sample):
    return pd.read_csv(sample)


CASES = [
    (semlat.LDA(), "lda"),
    (semlat.LDA(4, n_iter=30, alpha=0.3, learn_priors=False, random_state=7), "lda -k 4 --iterations 30 --alpha 0.3 --fixed-priors --seed 7"),
    (semlat.LDA(method="variational", stem=True, min_df=3, max_df=0.3), "lda --method variational --stem --min-df 3 --max-df 0.3"),
    (semlat.LDA(method="online", seed_words={"sky": ["Telescope", "orbit"]}), "lda --method online --seed-words seeds.txt"),
    (semlat.PLSI(3, tempering=0.9, extra_stop_words={"dough"}), "plsi -k 3 --tempering 0.9 --extra-stop-words dough"),
    (semlat.LSA(6, ngrams=2), "lsa -k 6 --ngrams 2"),
    (semlat.PCA(weighting="tfidf"), "pca --weighting tfidf"),
    (semlat.Word2Vec(n_iter=3), "word2vec --epochs 3"),
    (semlat.FastText(8, method="cbow", n_iter=3, buckets=999), "fasttext --dimensions 8 --method cbow --epochs 3 --buckets 999"),
]  # fmt: skip


@pytest.mark.parametrize("estimator, arguments", CASES, ids=[case[1] for case in CASES])
def test_python_and_the_binary_give_the_same_bytes_and_vectors(estimator, arguments, posts, sample, cli, tmp_path):
    (tmp_path / "seeds.txt").write_text("sky: telescope orbit\n")
    cli("train", *arguments.split(), sample, "-o", "cli.slm")
    model = clone(estimator).fit(posts["text"])
    vectors = np.float32([row["vector"] for row in cli("transform", "cli.slm", sample)])
    for copy in [model, pickle.loads(pickle.dumps(model)), semlat.load(tmp_path / "cli.slm")]:
        copy.save(tmp_path / "python.slm")
        assert (tmp_path / "python.slm").read_bytes() == (tmp_path / "cli.slm").read_bytes()
        assert type(copy) is type(model)
        np.testing.assert_array_equal(copy.transform(posts["text"]), vectors)
    assert len(model.get_feature_names_out()) == model.n_components_ == vectors.shape[1]


def test_every_form_of_the_same_documents_gives_the_same_result(posts, sample):
    texts = list(posts["text"])
    expected = semlat.LDA(5).fit_transform(texts)
    for form in [posts["text"].sample(frac=1).sort_index(), posts[["text"]], np.array(texts), iter(texts), sample]:
        np.testing.assert_array_equal(semlat.LDA(5, n_jobs=1).fit_transform(form), expected)
    model = semlat.LDA(5).fit(texts)
    np.testing.assert_array_equal(model.transform([text.split() for text in texts]), expected)
    with pytest.warns(semlat.SemlatWarning, match="3 of 4 documents"):
        with_gaps = model.transform(pd.Series([None, texts[1], np.nan, pd.NA]))
    np.testing.assert_array_equal(with_gaps[1], expected[1])
    assert not with_gaps[[0, 2, 3]].any()
    assert model.transform([]).shape == (0, 5)


def test_token_lists_and_matrices_are_read_as_the_binary_reads_their_files(posts, cli, tmp_path):
    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform(posts["text"])
    words = vectorizer.get_feature_names_out()
    scipy.io.mmwrite(tmp_path / "counts.mtx", counts)
    (tmp_path / "words.txt").write_text("\n".join(words))
    (tmp_path / "lines.txt").write_text("\n".join(posts["text"]))
    for model, arguments in [
        (semlat.LDA(5).fit(posts["text"].str.split()), ["lines.txt", "--pretokenized"]),
        (semlat.LDA(5).fit(counts), ["counts.mtx"]),
        (semlat.LDA(5).fit(counts.toarray()), ["counts.mtx"]),
        (semlat.LDA(5).fit(counts.tocsc(), words=words), ["counts.mtx", "--vocabulary", "words.txt"]),
        (semlat.LDA(5).fit(pd.DataFrame(counts.toarray(), columns=words)), ["counts.mtx", "--vocabulary", "words.txt"]),
    ]:
        cli("train", "lda", *arguments, "-k", "5", "-o", "cli.slm")
        model.save(tmp_path / "python.slm")
        assert (tmp_path / "python.slm").read_bytes() == (tmp_path / "cli.slm").read_bytes(), arguments
    assert "New York" in semlat.LDA(2, keep_all=True).fit([["New York", "a"], ("b", "")]).vocabulary_


def test_components_follow_the_columns_of_a_matrix(posts):
    vectorizer = CountVectorizer(stop_words="english")
    counts = vectorizer.fit_transform(posts["text"])
    model = pickle.loads(pickle.dumps(semlat.LDA(5).fit(counts)))
    assert model.components_.shape == (5, counts.shape[1])
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    topic = model.transform(vectorizer.transform(["dough flour oven"])).argmax()
    assert {"dough", "flour"} <= set(vectorizer.get_feature_names_out()[model.components_[topic].argsort()[-5:]])
    model.fit(posts["text"])
    assert model.words_[model.components_[0].argmax()] == model.top_words(1)[0][0]


def test_a_matrixs_words_may_be_a_mapping_and_may_be_stemmed(posts):
    vectorizer = CountVectorizer(stop_words="english")
    counts, words = vectorizer.fit_transform(posts["text"]), vectorizer.get_feature_names_out()
    expected = semlat.LDA(5, n_iter=20).fit(counts, words=words).top_words()
    for mapping in vectorizer.vocabulary_, dict(reversed(list(enumerate(words)))):
        assert semlat.LDA(5, n_iter=20).fit(counts, words=mapping).top_words() == expected
    frame = pd.DataFrame(counts.toarray(), columns=words).astype("Int64")
    assert semlat.LDA(5, n_iter=20).fit(frame).top_words() == expected
    with pytest.raises(semlat.InputError, match="order"):
        semlat.LDA(5).fit(counts, words=vectorizer.vocabulary_.keys())

    stemmed = semlat.LDA(5, stem=True).fit(counts, words=words)
    np.testing.assert_allclose(stemmed.components_.sum(axis=1), 1)
    assert "telescop" in stemmed.vocabulary_


def test_documents_that_can_be_read_only_once_are_fitted_and_transformed(posts):
    expected = semlat.LDA(5, n_iter=20).fit_transform([text.split() for text in posts["text"]])
    for collect in list, iter, lambda documents: pd.Series(list(documents)):
        once = collect(iter(text.split()) for text in posts["text"])
        np.testing.assert_array_equal(semlat.LDA(5, n_iter=20).fit_transform(once), expected)


def test_names_may_have_gaps(posts):
    model = semlat.LDA(3, n_iter=5).fit(posts["text"])
    model.name_topics(["a", None, "b"])
    assert list(model.topic_names_) == ["a", None, "b"]


def test_estimators_work_in_pipelines_and_grid_searches(posts):
    texts, labels = posts["text"], posts["label"]
    for estimator in [semlat.LDA(n_iter=100), semlat.PLSI(), semlat.LSA(), semlat.PCA(), semlat.Word2Vec(n_iter=200)]:
        pipeline = make_pipeline(estimator, LogisticRegression(C=100, max_iter=1000))
        sizes = {f"{type(estimator).__name__.lower()}__n_components": np.array([1, 8])}
        search = GridSearchCV(pipeline, sizes, cv=3, error_score="raise").fit(texts, labels)
        assert list(search.best_params_.values()) == [8] and search.best_score_ > 0.6, estimator
    folds = KFold(3, shuffle=True, random_state=0)
    alone = GridSearchCV(semlat.LDA(n_iter=100), {"n_components": [1, 5]}, cv=folds, n_jobs=2, error_score="raise")
    assert alone.fit(texts).best_params_ == {"n_components": 5}
    assert make_pipeline(CountVectorizer(), semlat.LSA(3)).fit(texts).transform(texts).shape == (len(texts), 3)

    seeded = semlat.LDA(2, seed_words={"night sky": ["telescope"]})
    frame = make_column_transformer((seeded, "text")).set_output(transform="pandas").fit_transform(posts)
    assert list(frame.columns) == ["lda__topic_0_night_sky", "lda__topic_1"]
    assert repr(semlat.PCA(3, stem=True)) == "PCA(n_components=3, stem=True)"


def test_word_vectors_answer_as_numpy_does(posts):
    model = semlat.FastText(8, n_iter=3).fit(posts["text"])
    units = model.vectors_ / np.linalg.norm(model.vectors_, axis=1, keepdims=True)
    nearest = np.argsort(-units @ model["dough"])[1:4]
    assert [word for word, _ in model.most_similar("dough", n=3)] == list(model.words_[nearest])
    assert "doughy" not in model and model["doughy"].shape == (8,)
    with pytest.raises(KeyError, match="no vector for `doughy`"):
        semlat.Word2Vec(8, n_iter=1).fit(posts["text"])["doughy"]


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda texts: semlat.LDA().transform(texts), NotFittedError, "not fitted"),
        (lambda texts: semlat.LDA().components_, NotFittedError, "not fitted"),
        (lambda texts: semlat.LDA(0).fit(texts), semlat.SettingError, "^n_components must be from 1"),
        (lambda texts: semlat.LDA(-2).fit(texts), semlat.SettingError, "^n_components: invalid value"),
        (lambda texts: semlat.LDA(method="batch").fit(texts), semlat.SettingError, "`gibbs`, `variational`"),
        (lambda texts: semlat.LDA(stop_words="english").fit(texts), semlat.SettingError, "language="),
        (lambda texts: semlat.LDA(learn_priors="no").fit(texts), semlat.SettingError, "True or False"),
        (lambda texts: semlat.LDA(n_jobs=0).fit(texts), semlat.SettingError, "n_jobs"),
        (lambda texts: semlat.LDA(device="gpu:99").fit(texts), semlat.GpuError, "adapter"),
        (lambda texts: semlat.LDA(min_df=500).fit(texts), semlat.InputError, "min_df"),
        (lambda texts: semlat.LDA().fit("posts.csv"), semlat.InputError, "pathlib"),
        (lambda texts: semlat.LDA().fit([]), semlat.InputError, "no documents"),
        (lambda texts: semlat.LDA().fit(["a", 3]), semlat.InputError, "position 1"),
        (lambda texts: semlat.LDA().fit([[(0, 2)]]), semlat.InputError, "corpus2csc"),
        (lambda texts: semlat.LDA().fit(TfidfVectorizer().fit_transform(texts)), semlat.InputError, "whole counts"),
        (lambda texts: semlat.LSA().fit(texts).transform(np.ones((2, 9))), semlat.InputError, "which words"),
        (lambda texts: semlat.Word2Vec().fit(np.ones((2, 9))), semlat.InputError, "word order"),
        (lambda texts: semlat.load("nowhere.slm"), FileNotFoundError, "nowhere.slm"),
        (lambda texts: semlat.load(__file__), semlat.ModelFileError, "test_estimators.py"),
    ],
)
def test_a_fault_raises_its_own_exception(call, error, message, posts):
    with pytest.raises(error, match=message):
        call(posts["text"])


def test_a_warning_points_at_the_callers_line(posts):
    with pytest.warns(semlat.SemlatWarning, match="zeppelin") as heard:
        semlat.LDA(seed_words={"sky": ["telescope", "zeppelin"]}).fit(posts["text"])
    assert heard[0].filename == __file__
