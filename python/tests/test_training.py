"""What `semlat.train` does that the command line cannot: it trains with no output, and builds on models in memory."""

import signal
import subprocess
import sys

import pytest
import semlat

ENDLESS = """
import pathlib, signal, sys, semlat

# A job in the background would ignore it.
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    semlat.train("lda", pathlib.Path(sys.argv[1]), iterations=2_000_000_000, checkpoint=sys.argv[2], resume=True)
except KeyboardInterrupt:
    print("stopped")
"""


def test_with_no_output_the_topics_are_returned_and_no_file_is_left(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    themes = {"sky": ["telescope"], "food": ["dough"]}
    topics = semlat.train("lda", sample, topics=3, iterations=4, seed_words=themes, checkpoint="c", checkpoint_every=0)
    assert list(topics["name"])[:2] == ["sky", "food"]
    assert not list(tmp_path.iterdir())


def test_features_in_memory_give_the_classifier_that_their_file_does(sample, tmp_path):
    features = semlat.LSA(4).fit(sample)
    features.save(tmp_path / "lsa.slm")
    semlat.train("svm", sample, features=features, output=tmp_path / "a.slm")
    semlat.train("svm", sample, features=tmp_path / "lsa.slm", output=tmp_path / "b.slm")
    assert (tmp_path / "a.slm").read_bytes() == (tmp_path / "b.slm").read_bytes()


def test_a_dry_run_has_a_row_for_each_engine(sample):
    rows = semlat.train("plsi", sample, iterations=3, dry_run=True, device="cpu")
    assert len(rows) == 1
    assert rows["engine"][0].startswith("cpu")
    assert rows["memory_bytes"][0] > 0


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("lad", {}, "unknown kind of model `lad`"),
        ("lda", {"topcs": 3}, "the nearest is topics"),
        ("lda", {"topics": "many"}, "topics: "),
        ("lda", {"alpha": 0.1, "alpha_sum": 5}, "alpha cannot be used with alpha_sum"),
        ("lda", {"resume": True}, "name the checkpoint's file with checkpoint"),
        ("plsi", {"seed_words": {"sky": ["moon"]}}, "no option `seed_words`"),
        ("plsi", {"update": "m.slm"}, "update does not apply to plsi"),
        ("tfidf", {"holdout": 0.1}, "no option `holdout`"),
        ("word2vec", {"min_n": 2}, "no option `min_n`"),
        ("svm", {"features": "m.slm", "min_df": 2}, "min_df cannot be used with features"),
    ],
)
def test_a_wrong_option_is_named_as_a_keyword(sample, kind, options, message):
    with pytest.raises(semlat.SettingError, match=message):
        semlat.train(kind, sample, **options)


def test_select_refuses_a_kind_that_has_no_size(sample):
    with pytest.raises(semlat.SettingError, match="not of nb"):
        semlat.select("nb", sample)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a Unix signal")
def test_ctrl_c_saves_a_checkpoint_before_one_is_due(sample, tmp_path):
    checkpoint = tmp_path / "run.checkpoint"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS, sample, checkpoint], **pipes) as run:
        try:
            assert any("sweep" in line for line in run.stderr)
            assert not checkpoint.exists()
            run.send_signal(signal.SIGINT)
            assert run.communicate(timeout=60)[0] == "stopped\n"
        finally:
            run.kill()
    with pytest.raises(semlat.ModelFileError, match="iterations is 2000000000 there, and 5 here"):
        semlat.train("lda", sample, iterations=5, checkpoint=checkpoint, resume=True)
