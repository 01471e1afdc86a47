"""`CTM` and `STM` take a data frame, and hold the arrays that the command line exports."""

import pickle

import numpy as np
import pandas as pd
import pytest
import semlat
from sklearn.base import clone


@pytest.fixture
def posts(sample):
    frame = pd.read_csv(sample)
    return frame.assign(year=2000 + frame.index % 7, side=np.where(frame.index % 2, "right", "left"))


@pytest.fixture
def model(posts):
    return semlat.STM(3, prevalence="side + year", content="side", n_iter=3, restarts=1).fit(posts)


def test_an_stm_has_the_arrays_of_its_export(model, tmp_path):
    semlat.export(model, format="npy", output=tmp_path / "arrays")
    assert model.terms_ == ["(Intercept)", "sideright", "year"]
    assert model.groups_ == ["left", "right"]
    for name, array in [
        ("coefficients", model.coefficients_),
        ("covariance", model.covariance_),
        ("group_topic_word", model.group_components_),
    ]:
        np.testing.assert_array_equal(np.load(tmp_path / "arrays" / f"{name}.npy"), array)


def test_transform_sees_the_columns_also_after_loading(model, posts, tmp_path):
    shares = model.transform(posts)
    assert not np.allclose(shares, model.transform(posts.assign(side="left")), atol=1e-3)
    model.save(tmp_path / "m.slm")
    loaded = semlat.load(tmp_path / "m.slm")
    for again in loaded, pickle.loads(pickle.dumps(model)), clone(loaded).fit(posts):
        np.testing.assert_array_equal(again.transform(posts), shares)
    with pytest.raises(semlat.errors.InputError, match="`centre`"):
        model.transform(posts.assign(side="centre"))


def test_one_warning_says_how_all_the_columns_were_read(posts):
    formula = "side + year + length"
    posts = posts.assign(length=posts["text"].str.len())
    model = semlat.STM(3, prevalence=formula, n_iter=3, restarts=1, text_column="text")
    for work in model.fit, lambda documents: semlat.effects(model, documents):
        with pytest.warns(semlat.errors.SemlatWarning) as caught:
            work(posts)
        assert [str(warning.message) for warning in caught if " as numbers" in str(warning.message)] == [
            "took `side` as categories (2, with `left` as the baseline); `year`, `length` as numbers"
        ]


def test_a_ctm_has_a_centred_prior_and_an_stm_needs_columns(posts):
    model = semlat.CTM(3, n_iter=3, restarts=1).fit(posts["text"])
    assert model.mean_.shape == (3,)
    np.testing.assert_allclose([model.mean_.sum(), *model.covariance_.sum(axis=0)], 0, atol=1e-9)
    with pytest.raises(semlat.errors.SettingError, match="needs prevalence or content"):
        semlat.STM(3).fit(posts)
