"""Saving and loading lose nothing and leak nothing."""

import pickle
import shutil
import stat
import sys
from pathlib import Path

import numpy as np
import pytest
import semlat

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.csv"
TEXTS = ["telescope orbit star", "dough oven bread"] * 10
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="these are Unix permissions")


def mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def test_a_loaded_model_keeps_its_answers_when_its_file_is_overwritten(tmp_path: Path) -> None:
    # Its vectors fill more than one block of the file.
    texts = [" ".join(f"w{word}" for word in range(start, start + 10)) for start in range(0, 3000, 10)]
    model = semlat.Word2Vec(n_components=200, n_iter=1, keep_all=True, pretokenized=True).fit(texts)
    path = tmp_path / "m.slm"
    model.save(path)
    saved = path.read_bytes()
    loaded = semlat.load(path)
    path.write_bytes(b"")
    np.testing.assert_array_equal(loaded.transform(texts), model.transform(texts))
    loaded.save(path)
    assert path.read_bytes() == saved


def test_a_failed_save_leaves_the_old_file_and_the_estimator(tmp_path: Path) -> None:
    model = semlat.LDA(2, n_iter=2).fit(TEXTS)
    for name, save in [("thesis.docx", model.save), ("index.html", model.report(TEXTS, text=False).save)]:
        (tmp_path / name).write_text("mine")
        with pytest.raises(semlat.SettingError, match="not replaced"):
            save(tmp_path / name)
        assert (tmp_path / name).read_text() == "mine"
    model.save(tmp_path / "m.slm")
    model.save(tmp_path / "m.slm")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "m.slm", "thesis.docx"]


@unix_only
def test_what_is_made_from_a_private_file_is_private(tmp_path: Path) -> None:
    private = Path(shutil.copyfile(SAMPLE, tmp_path / "private.csv"))
    usual = mode(private)
    private.chmod(0o600)
    model = semlat.LDA(2, n_iter=2).fit(private)
    model.save(tmp_path / "fitted.slm")
    semlat.load(tmp_path / "fitted.slm").save(tmp_path / "loaded.slm")
    pickle.loads(pickle.dumps(model)).save(tmp_path / "unpickled.slm")
    model.report(TEXTS, text=False).save(tmp_path / "of_the_model.html")
    model.fit(TEXTS).report(private, text=False).save(tmp_path / "of_the_documents.html")
    assert {mode(path) for path in tmp_path.iterdir()} == {0o600}

    model.save(tmp_path / "refitted.slm")
    assert mode(tmp_path / "refitted.slm") == usual


def test_a_panic_in_a_parser_is_an_exception_and_prints_nothing(capfd: pytest.CaptureFixture[str]) -> None:
    damaged = Path(__file__).parents[2] / "tests" / "fixtures" / "parser-panics.parquet"
    with pytest.raises(semlat.InputError, match="its parts do not fit together"):
        semlat.LDA(2, progress=False).fit(damaged)
    assert capfd.readouterr().err == ""
