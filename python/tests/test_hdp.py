"""`HDP` finds the number of topics, and holds what the command line exports."""

import numpy as np
import pytest
import semlat


def planted(topics):
    random = np.random.default_rng(5)
    words = random.dirichlet(np.full(200, 0.05), topics)
    shares = random.dirichlet(np.full(topics, 0.2), 300)
    return [[f"w{word}" for word in random.choice(200, 40, p=row @ words)] for row in shares]


def test_it_finds_planted_topics_and_comes_back_from_its_file(tmp_path):
    documents = planted(4)
    model = semlat.HDP(keep_all=True, random_state=1).fit(documents)
    assert model.n_components_ == 4 and model.alpha_.shape == (4,)
    assert model.topics_by_sweep_[[0, -1], 1].tolist() == [64, 4]
    assert np.allclose(model.transform(documents[:5]).sum(axis=1), 1)

    model.save(tmp_path / "m.slm")
    loaded = semlat.load(tmp_path / "m.slm")
    assert isinstance(loaded, semlat.HDP) and loaded.beta is None
    assert np.array_equal(loaded.components_, model.components_)
    semlat.export(model, format="npy", output=tmp_path / "arrays")
    assert np.allclose(np.load(tmp_path / "arrays/topic_tokens.npy"), 300 * 40 * model.token_shares_)


def test_it_takes_no_number_of_topics_and_warns_at_its_limit():
    with pytest.raises(TypeError, match="n_components"):
        semlat.HDP(n_components=5)
    with pytest.warns(UserWarning, match="max_topics"):
        assert semlat.HDP(max_topics=3, keep_all=True).fit(planted(8)).n_components_ == 3
