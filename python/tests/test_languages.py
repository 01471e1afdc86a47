"""Several languages may be named, as a string or as a list."""

import pytest
import semlat

TEXTS = ["the moon's rim", "l'état dans la mare"]


@pytest.mark.parametrize("language", ["en,fr", ["en", "French"]])
def test_both_stop_lists_apply_and_a_saved_model_remembers_them(language, tmp_path):
    model = semlat.LDA(2, n_iter=1, language=language).fit(TEXTS)
    assert sorted(model.vocabulary_) == ["mare", "moon", "rim", "état"]
    model.save(tmp_path / "m.slm")
    assert semlat.load(tmp_path / "m.slm").language == "en,fr"


def test_stemming_several_languages_by_the_rules_of_one_warns():
    with pytest.warns(semlat.SemlatWarning, match="stem=True uses the rules of English"):
        semlat.LDA(2, n_iter=1, language="en,fr", stem=True).fit(TEXTS)
