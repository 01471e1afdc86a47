"""Terms that the user protects."""

from pathlib import Path

import semlat

TEXTS = ["We use .NET in New York", "The net of York", "Nets and .net tools"]


def test_protected_terms_are_words_of_the_model_and_of_new_text(tmp_path: Path) -> None:
    model = semlat.LDA(2, protect=[".NET", "New York"], progress=False).fit(TEXTS)
    assert {".net", "net", "new york", "york"} <= set(model.words_)
    model.save(tmp_path / "m.slm")
    loaded = semlat.load(tmp_path / "m.slm")
    assert loaded.get_params()["protect"] == [".net", "new york"]
    assert (loaded.transform([[".net"], ["new york"]]) == model.transform([".NET", "New York"])).all()
