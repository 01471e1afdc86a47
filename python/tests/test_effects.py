"""Effects on a data frame."""

import numpy as np
import pandas as pd
import pytest
import semlat


@pytest.fixture(scope="module")
def answers(sample):
    frame = pd.read_csv(sample)
    rows = np.arange(len(frame))
    return frame.assign(
        age=20.5 + rows * 7 % 45,
        agreed=rows % 3 == 0,
        sent=pd.Timestamp("2024-01-01") + pd.to_timedelta(rows * 11 % 50, "D"),
        label=frame["label"].astype("category"),
    )


@pytest.fixture(scope="module")
def model(answers):
    return semlat.LDA(3, n_iter=20).fit(answers)


def test_numbers_flags_and_dates_of_a_frame_give_numpys_least_squares(model, answers):
    table = semlat.effects(model, answers, "age * agreed + sent", method="inferred")
    assert list(table["term"][:5]) == ["(Intercept)", "age", "agreedtrue", "sent", "age:agreedtrue"]
    days = (answers["sent"] - pd.Timestamp(0)).dt.days
    columns = [np.ones(len(answers)), answers["age"], answers["agreed"], days, answers["age"] * answers["agreed"]]
    expected = np.linalg.lstsq(np.column_stack(columns), model.transform(answers).astype(float))[0]
    np.testing.assert_allclose(table["estimate"].reshape(3, 5).T, expected, rtol=1e-5)


def test_chosen_values_are_a_mapping(model, answers):
    at = {"label": None, "age": [30, 50], "sent": pd.Timestamp("2024-01-20")}
    frame = semlat.effects(model, answers, "label + age + sent", at=at).to_pandas()
    assert list(frame) == ["topic", "label", "age", "sent", "estimate", "std_error", "low", "high"]
    assert len(frame) == 3 * 5 * 2
    assert set(frame["sent"]) == {"2024-01-20"}


def test_clusters_may_be_given_as_values(model, answers):
    for task, options in (semlat.effects, {"formula": "age"}), (semlat.topics, {"by": "agreed"}):
        by_name = task(model, answers, cluster_by="label", **options)
        by_values = task(model, answers, cluster_by=list(answers["label"]), **options)
        pd.testing.assert_frame_equal(by_values.to_pandas(), by_name.to_pandas())


def test_a_missing_value_names_its_row(model, answers):
    with pytest.raises(semlat.InputError, match=f"`{answers['id'][4]}`, `age` is missing"):
        semlat.effects(model, answers.assign(age=answers["age"].mask(answers.index == 4)), "age")
