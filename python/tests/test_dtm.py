"""`DTM` takes a data frame with dates or numbers, and holds the arrays that the command line exports."""

import pickle

import numpy as np
import pandas as pd
import pytest
import semlat
from sklearn.base import clone


@pytest.fixture
def posts(sample):
    frame = pd.read_csv(sample)
    years = 2000 + frame.index % 3 * 2
    return frame.assign(year=years, date=pd.to_datetime([f"{year}-05-17" for year in years]))


@pytest.fixture
def model(posts):
    return semlat.DTM(3, period="year", drift=0.5, n_iter=3).fit(posts)


def test_a_dtm_has_the_arrays_of_its_export(model, tmp_path):
    semlat.export(model, format="npy", output=tmp_path / "arrays")
    assert model.periods_ == (tmp_path / "arrays/periods.txt").read_text().split() == ["2000", "2002", "2004"]
    np.testing.assert_array_equal(np.load(tmp_path / "arrays/period_topic_word.npy"), model.period_components_)
    np.testing.assert_allclose(model.period_components_.sum(axis=2), 1)
    shares = semlat.topics(model, by="period")["share"]
    np.testing.assert_allclose(np.reshape(shares, (3, 3)).T, model.period_shares_, rtol=1e-6)
    assert model.drift_ == 0.5


def test_years_as_numbers_give_the_topics_of_the_dates(model, posts):
    by_number = semlat.DTM(3, time_column="year", drift=0.5, n_iter=3).fit(posts)
    np.testing.assert_array_equal(by_number.period_components_, model.period_components_)


def test_transform_sees_the_dates_also_after_loading(model, posts, tmp_path):
    shares = model.transform(posts)
    assert not np.allclose(shares, model.transform(posts.assign(date="2000-01-01")), atol=1e-4)
    model.save(tmp_path / "m.slm")
    loaded = semlat.load(tmp_path / "m.slm")
    for again in loaded, pickle.loads(pickle.dumps(model)), clone(loaded).fit(posts):
        np.testing.assert_array_equal(again.transform(posts), shares)
    with pytest.warns(semlat.SemlatWarning, match="1 of 60"):
        model.transform(posts.assign(date=posts["date"].mask(posts.index == 4)))


def test_a_chosen_drift_is_no_parameter_and_texts_alone_have_no_time(posts, tmp_path):
    semlat.DTM(3, n_iter=2).fit(posts).save(tmp_path / "m.slm")
    assert semlat.load(tmp_path / "m.slm").drift is None
    with pytest.raises(semlat.errors.InputError, match="time_column"):
        semlat.DTM(3).fit(posts["text"])


def test_a_period_without_tokens_has_no_shares(posts):
    emptied = posts.assign(text=posts["text"].mask(posts["year"] == 2002, ""))
    shares = semlat.DTM(3, time_column="year", drift=0.5, n_iter=3).fit(emptied).period_shares_
    np.testing.assert_allclose(shares.sum(axis=1), [1, np.nan, 1])


def timeless(documents, words, periods, seed):
    """Texts on four subjects with many rare words, and times that have nothing to do with them."""
    random = np.random.default_rng(seed)
    weights = 1 / np.arange(1, words + 1)
    ranks = random.choice(words, (documents, 60), p=weights / weights.sum())
    subjects = [random.choice(4, 60, p=shares) for shares in random.dirichlet([0.3] * 4, documents)]
    texts = [" ".join(f"w{word}" for word in row) for row in 4 * ranks + subjects]
    return pd.DataFrame({"text": texts, "time": random.integers(periods, size=documents)})


def test_times_that_mean_nothing_get_next_to_no_drift():
    """Had the start seen the held-out texts, its eras would vouch for their rare words, and the mean be 0.007."""
    model = semlat.DTM(4, time_column="time", n_iter=1, keep_all=True, device="cpu")
    assert np.mean([model.fit(timeless(1000, 1500, 12, seed)).drift_ for seed in range(4)]) < 0.003


def test_relevance_reserves_the_periods_tables_that_a_refit_copies():
    old = timeless(1000, 1000, 300, seed=1)
    new = timeless(100, 1000, 300, seed=2)
    model = semlat.DTM(8, time_column="time", period_width=1, drift=0.1, n_iter=1, keep_all=True, device="cpu").fit(old)
    # Inference takes 72 MB, and the copies come on top of that.
    semlat.transform(model, new, memory="80M", device="cpu")
    with pytest.raises(semlat.LimitError, match="of memory"):
        semlat.relevance(model, new, old[:100], memory="80M", device="cpu")
    with pytest.warns(semlat.SemlatWarning, match="whole training corpus"):
        assert len(semlat.relevance(model, new, old[:100], memory="200M", device="cpu").keep) == 100
