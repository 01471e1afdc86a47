"""Estimators take the library's options: for reading, checkpoints, budgets and updates."""

import inspect
import json
import pickle
import pydoc
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import semlat
from semlat._load import CLASSES
from semlat._parameters import LEFT_OUT, options_of
from sklearn.base import clone


@pytest.fixture
def posts(sample):
    return pd.read_csv(sample)


def saved(model, folder):
    model.save(folder / "python.slm")
    return (folder / "python.slm").read_bytes()


@pytest.mark.parametrize("kind", CLASSES)
def test_every_option_of_the_library_is_a_parameter(kind):
    options = json.loads(semlat._native.training.defaults(kind)).keys() - set(LEFT_OUT)
    estimator = CLASSES[kind]()
    parameters = estimator.get_params()
    assert {option for name, (option, _) in options_of(kind).items() if name in parameters} == options
    assert {name: given.default for name, given in inspect.signature(CLASSES[kind]).parameters.items()} == parameters
    assert repr(estimator) == f"{type(estimator).__name__}()"


def test_the_constructor_is_an_ordinary_one():
    assert "learn_priors=True" in pydoc.plain(pydoc.render_doc(semlat.LDA))
    with pytest.raises(TypeError, match="LDA.* 'topics'"):
        semlat.LDA(topics=3)
    with pytest.raises(TypeError, match="positional"):
        semlat.LDA(3, 4)

    class Small(semlat.LDA):
        def __init__(self, size=2):
            super().__init__(size, n_iter=1)
            self.size = size

    assert clone(Small(3)).fit(["frogs sing", "newts swim", "trains run"]).n_components_ == 3


def test_a_functions_signature_lists_its_options_with_defaults_that_it_takes(posts):
    functions = [name for name in semlat.__all__ if inspect.isfunction(getattr(semlat, name))]
    unlisted = {name for name in functions if "device" not in inspect.signature(getattr(semlat, name)).parameters}
    assert unlisted == {"coherence", "load", "select", "train", "with_columns"}
    _, _, *options, _ = inspect.signature(semlat.topics).parameters.values()
    defaults = {option.name: option.default for option in options}
    assert {"top", "lambda_", "text_column"} <= set(defaults)
    model = semlat.LSA(2).fit(posts)
    assert list(semlat.topics(model, **defaults)["words"]) == list(semlat.topics(model)["words"])


def test_a_pickle_that_lacks_newer_parameters_gets_their_defaults(posts):
    model = semlat.LSA(3).fit(posts["text"])
    state = model.__getstate__()
    for name in "where", "memory", "text_column", "encoding", "summary_":
        del state[name]
    old = semlat.LSA.__new__(semlat.LSA)
    old.__setstate__(state)
    assert old.get_params() == model.get_params() and old.summary_ == ()
    np.testing.assert_array_equal(old.transform(posts["text"]), model.transform(posts["text"]))


def test_reading_options_choose_the_training_documents_and_never_shift_later_rows(posts, cli, tmp_path):
    frame = posts.rename(columns={"text": "body"})
    frame.to_csv(tmp_path / "posts.csv", index=False, encoding="utf-16")
    label = posts["label"][0]
    flags = ["--text-column", "body", "--where", f"label={label}", "--dedupe", "--pieces", "2", "-k", "2"]
    cli("train", "lsa", "posts.csv", *flags, "-o", "cli.slm")
    for form in frame, tmp_path / "posts.csv":
        model = semlat.LSA(2, text_column="body", where={"label": label}, dedupe=True, pieces=2)
        assert saved(model.fit(form), tmp_path) == (tmp_path / "cli.slm").read_bytes()
        with pytest.warns(semlat.SemlatWarning, match="no word that the model knows|as in training"):
            assert model.transform(form).shape == (60, 2)
    summary = dict(pickle.loads(pickle.dumps(model)).summary_)
    assert summary["read"].startswith(f"{2 * sum(posts['label'] == label)} documents")


def test_a_files_layout_is_given_once(posts, tmp_path):
    path = tmp_path / "posts.txt"
    posts[["id", "text"]].to_csv(path, header=False, index=False)
    model = semlat.LSA(3, input_format="csv", no_header=True, text_column="column_2")
    with pytest.warns(semlat.SemlatWarning, match="took"):
        np.testing.assert_array_equal(model.fit_transform(path), semlat.LSA(3).fit_transform(posts["text"]))


def test_partial_fit_is_the_binarys_update(posts, cli, tmp_path):
    posts[::2].to_csv(tmp_path / "first.csv", index=False)
    posts[1::2].to_csv(tmp_path / "second.csv", index=False)
    cli("train", "lda", "first.csv", "--method", "online", "-k", "3", "--iterations", "2", "--stem", "-o", "cli.slm")
    cli("train", "lda", "second.csv", "--update", "cli.slm", "--iterations", "2", "-o", "cli.slm")
    model = semlat.LDA(3, n_iter=2, stem=True).partial_fit(posts["text"][::2])
    before = model.components_
    assert saved(model.partial_fit(posts["text"][1::2]), tmp_path) == (tmp_path / "cli.slm").read_bytes()
    assert not np.array_equal(model.components_, before)


INTERRUPTED = """
import os, pathlib, signal, sys, threading, time, semlat

signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupt():
    while not os.path.exists("run.checkpoint"):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=interrupt, daemon=True).start()
try:
    semlat.LDA(3, n_iter=400, checkpoint="run.checkpoint", checkpoint_every=0).fit(pathlib.Path(sys.argv[1]))
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_fit_that_is_resumed_gives_the_model_of_an_unbroken_one(sample, tmp_path):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED, sample], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.strip() == b"stopped"
    checkpoint = tmp_path / "run.checkpoint"
    with pytest.raises(semlat.SemlatError, match="resume=True"):
        semlat.LDA(3, n_iter=400, checkpoint=checkpoint).fit(sample)
    resumed = semlat.LDA(3, n_iter=400, checkpoint=checkpoint, resume=True).fit(sample)
    assert "resumed" in dict(resumed.summary_) and not checkpoint.exists()
    assert saved(resumed, tmp_path) == saved(semlat.LDA(3, n_iter=400).fit(sample), tmp_path)


def test_budgets_apply_to_one_estimator(posts, tmp_path):
    with pytest.raises(semlat.LimitError, match="memory"):
        semlat.LDA(3, memory="1K").fit(posts["text"])
    with pytest.raises(semlat.SettingError, match="scratch"):
        semlat.LSA(3, scratch=tmp_path / "nowhere").fit(posts["text"])
    within = semlat.LSA(3, memory="1G", gpu_memory=2**30, scratch=tmp_path).fit_transform(posts["text"])
    np.testing.assert_array_equal(within, semlat.LSA(3).fit_transform(posts["text"]))


def test_the_parameters_of_another_method_are_ignored_as_a_grid_search_needs(posts, tmp_path):
    plain = saved(semlat.LDA(2, n_iter=2).fit(posts["text"]), tmp_path)
    assert saved(semlat.LDA(2, n_iter=2, decay=0.9, seed_weight=3).fit(posts["text"]), tmp_path) == plain
    with pytest.raises(semlat.SettingError, match="alpha_sum"):
        semlat.LDA(2, alpha=0.1, alpha_sum=2).fit(posts["text"])
