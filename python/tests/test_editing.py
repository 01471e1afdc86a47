"""The tree of topics against SciPy's, edited estimators, and intrusion sheets as data frames."""

import pickle

import numpy as np
import pandas as pd
import pytest
import semlat
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist


@pytest.fixture(scope="module")
def frame(sample):
    return pd.read_csv(sample)


def test_the_tree_and_its_cuts_are_scipys(frame):
    model = semlat.LDA(12, n_iter=20).fit(frame)
    truth = linkage(pdist(model.components_, "jensenshannon"), "ward")
    rows = semlat.topics(model, tree=True).to_pandas()
    np.testing.assert_allclose(rows[["left", "right", "height", "topics"]], truth, atol=2e-4)
    labels = fcluster(truth, 4, "maxclust")
    groups = sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))
    assert model.edit_topics(cut=4).topic_parts_ == groups


def test_an_edit_is_a_new_estimator_that_survives_saving(frame, tmp_path):
    model = semlat.LDA(5, n_iter=20).fit(frame)
    model.name_topics({1: "sky"})
    shares = model.transform(frame)
    merged = model.edit_topics(merge=["sky", np.int64(3)])
    assert (model.n_components_, merged.n_components_) == (5, 4)
    assert merged.topic_names_[1] == "sky" and merged.alpha_[1] == model.alpha_[1] + model.alpha_[3]
    merged.save(tmp_path / "m.slm")
    for same in merged, semlat.load(tmp_path / "m.slm"), pickle.loads(pickle.dumps(merged)):
        assert same.topic_parts_ == [[0], [1, 3], [2], [4]]
        np.testing.assert_allclose(same.transform(frame)[:, 1], shares[:, 1] + shares[:, 3], atol=1e-6)

    dropped = merged.edit_topics(drop="sky")
    assert dropped.dropped_topics_ == [1, 3]
    rows = semlat.transform(dropped, frame)
    assert rows["tokens"].tolist() == dropped.known_tokens(frame).tolist()
    assert (rows["tokens"] + rows["dropped_tokens"]).tolist() == model.known_tokens(frame).tolist()
    np.testing.assert_array_equal(dropped.edit_topics(undo_edits=True).components_, model.components_)
    with pytest.raises(semlat.SettingError, match="two topics or more"):
        model.edit_topics(merge=[1])


def test_sheets_are_scored_alike_from_frames_from_files_and_by_the_command_line(cli, frame, tmp_path):
    model = semlat.LDA(5).fit(frame)
    mixed = [" ".join(frame.text[start : start + 3]) for start in range(0, len(frame), 3)]
    sheet = semlat.intrusion(model, mixed, tasks=12)
    key = sheet.tables["key"].to_pandas()
    right = sheet.to_pandas().assign(answer=key[key.intruder == 1].option.to_numpy())
    # pandas makes floats of positions if one is missing.
    lazy = sheet.to_pandas().assign(answer=[None] + [1] * 11)
    scores = semlat.evaluate(model, intrusion=[right, lazy], key=sheet.tables["key"]).to_pandas()
    first_is_intruder = key.intruder.to_numpy()[::4]
    assert scores.answers[0] == 23
    assert scores.model_precision[0] == pytest.approx((1 + ((1 + first_is_intruder[1:]) / 2).sum()) / 12)

    model.save(tmp_path / "m.slm")
    for name, table in ("right.csv", right), ("lazy.csv", lazy), ("tasks.key.csv", key):
        table.to_csv(tmp_path / name)
    [printed] = cli("evaluate", "m.slm", "--intrusion", "right.csv", "lazy.csv")
    assert printed == pytest.approx(scores.iloc[0].to_dict())
    from_files = semlat.evaluate(model, intrusion=[tmp_path / "right.csv", tmp_path / "lazy.csv"])
    pd.testing.assert_frame_equal(from_files.to_pandas(), scores)
