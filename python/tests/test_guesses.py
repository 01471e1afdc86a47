"""What semlat decides about documents, or finds wrong with them, is heard in Python too."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import semlat

TEXTS = ["frogs sing in ponds", "newts swim in ponds", "trains run late", "trains and frogs"] * 5


def model() -> semlat.LDA:
    return semlat.LDA(2, n_iter=5, device="cpu")


def test_a_guessed_text_column_is_shown_and_a_named_one_is_not(tmp_path: Path) -> None:
    table = tmp_path / "posts.csv"
    table.write_text("\n".join(["body", *TEXTS]))
    with pytest.warns(semlat.SemlatWarning, match="took the column `body` as the text, such as `frogs sing in ponds`"):
        model().fit(table)
    table.write_text("\n".join(["text", *TEXTS]))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "took")
        model().fit(table)


def test_strings_are_checked_as_a_files_texts_are(tmp_path: Path) -> None:
    with pytest.warns(semlat.SemlatWarning, match="twice encoded"):
        model().fit([*TEXTS, "die Brücke".encode().decode("latin-1")])
    texts = TEXTS + ["[removed]"] * 5
    table = tmp_path / "posts.csv"
    table.write_text("\n".join(["text", *texts]))
    with pytest.warns(semlat.SemlatWarning, match=r"`\[removed\]`"):
        from_strings = model().fit_transform(texts)
    with pytest.warns(semlat.SemlatWarning, match=r"`\[removed\]`"):
        from_file = model().fit_transform(table)
    np.testing.assert_array_equal(from_strings, from_file)
