"""Stop lists and seed words come from the same files as on the command line."""

from pathlib import Path

import pandas as pd
import semlat

TEXTS = ["climate change and the pond", "a change of train", "the climate of the pond"]


def test_a_stop_list_is_read_from_a_table_and_its_phrases_are_removed_whole(tmp_path: Path) -> None:
    path = tmp_path / "stop.parquet"
    pd.DataFrame({"why": ["train", "pond"], "word": ["climate change", "pond"]}).to_parquet(path)
    model = semlat.LDA(2, n_iter=1, extra_stop_words=path).fit(TEXTS)
    assert sorted(model.words_) == ["change", "climate", "train"]


def test_seed_words_are_read_from_a_frame_with_a_column_for_each_topic(tmp_path: Path) -> None:
    path = tmp_path / "seeds.parquet"
    pd.DataFrame({"water": ["pond", "climate"], "rail": ["train", None]}).to_parquet(path)
    given = {"water": ["pond", "climate"], "rail": ["train"]}
    from_file, from_mapping = (semlat.LDA(2, n_iter=5, seed_words=seeds).fit(TEXTS) for seeds in (path, given))
    assert (from_file.components_ == from_mapping.components_).all()
