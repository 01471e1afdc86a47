"""Ctrl-C and progress in the stretches between steps. Each signal is raised when the work reports, and not by a clock."""

import signal
import time

import numpy as np
import pytest
import semlat
from semlat import _work
from semlat._work import Work

ENDLESS = 2_000_000_000


@pytest.fixture(autouse=True)
def _hear_ctrl_c():
    """A job in the background would ignore it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt_at(monkeypatch, *methods):
    """Raises SIGINT at the first call of each of these methods of `Work`, in turn. Returns the units that advance."""
    waiting = list(methods)
    units = []

    def hear(method):
        if waiting[:1] == [method]:
            waiting.pop(0)
            signal.raise_signal(signal.SIGINT)

    def advance(_, unit, done, total):
        units.append(unit)
        if total is not None:
            hear("advance")

    monkeypatch.setattr(Work, "advance", advance)
    monkeypatch.setattr(Work, "fill_silence", lambda *_: hear("fill_silence"))
    return units


def test_pairwise_stops_before_its_first_band_ends(monkeypatch):
    # The one band has 200 billion terms.
    rows = np.random.default_rng(0).random((400_000, 128), np.float32)
    units = interrupt_at(monkeypatch, "fill_silence")
    with pytest.raises(KeyboardInterrupt):
        semlat.pairwise(rows[:4000], rows, metric="kullback-leibler", top=1, n_jobs=1, device="cpu")
    assert units == []
    assert semlat.pairwise(rows[:1], rows[:1])[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("kind", [semlat.LDA, semlat.PLSI, semlat.Word2Vec])
def test_an_interrupted_fit_leaves_the_estimator_as_it_was(kind, sample, monkeypatch):
    model = kind(4, n_iter=1, device="cpu").fit(sample)
    before = model.transform(["dough oven"])
    interrupt_at(monkeypatch, "advance")
    with pytest.raises(KeyboardInterrupt):
        model.set_params(n_iter=100_000).fit(sample)
    np.testing.assert_array_equal(model.transform(["dough oven"]), before)


def test_an_interrupted_task_leaves_no_file_and_frees_its_output(tmp_path, monkeypatch):
    rows = np.random.default_rng(0).random((400_000, 128), np.float32)
    output = tmp_path / "pairs.csv"
    interrupt_at(monkeypatch, "fill_silence")
    with pytest.raises(KeyboardInterrupt):
        semlat.pairwise(rows, metric="kullback-leibler", top=1, n_jobs=1, device="cpu", output=output)
    assert not list(tmp_path.iterdir())
    semlat.pairwise(rows[:3], top=1, output=output)
    assert output.exists()


def test_the_first_ctrl_c_saves_a_checkpoint(sample, tmp_path, monkeypatch):
    interrupt_at(monkeypatch, "advance")
    with pytest.raises(KeyboardInterrupt):
        semlat.LDA(3, n_iter=ENDLESS, checkpoint=tmp_path / "c").fit(sample)
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


def test_a_ctrl_c_after_the_last_step_leaves_the_checkpoint(sample, tmp_path, monkeypatch):
    model = semlat.LDA(3, n_iter=5, checkpoint=tmp_path / "c", checkpoint_every=0, device="cpu")

    def interrupt_late(*_):
        time.sleep(0.5)  # Training goes on meanwhile, to its end.
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Work, "advance", interrupt_late)
        model.fit(sample)
    assert [path.name for path in tmp_path.iterdir()] == ["c"]
    model.set_params(resume=True).fit(sample)
    assert not list(tmp_path.iterdir())


def test_a_second_ctrl_c_does_not_wait_for_the_step(tmp_path, monkeypatch):
    # The one step has 10,000 topics for each of 2 million tokens.
    words = np.random.default_rng(0).integers(50, size=(200, 10_000)).astype(str)
    awaited = ["sampling", "interrupt again"]

    def fill_silence(_, activity):
        if awaited and awaited[0] in activity:
            awaited.pop(0)
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Work, "fill_silence", fill_silence)
    model = semlat.LDA(10_000, n_iter=2, keep_all=True, n_jobs=1, device="cpu", checkpoint=tmp_path / "c")
    with pytest.raises(KeyboardInterrupt):
        model.fit(words.tolist())
    assert not awaited
    assert not list(tmp_path.iterdir())


def test_reading_advances_with_no_total(sample, monkeypatch):
    units = interrupt_at(monkeypatch)
    semlat.TFIDF().fit(sample)
    assert "token" in units


def test_a_silence_shows_the_activity_beside_an_unfinished_bar_and_else_alone(monkeypatch, capsys):
    def shown(action, *arguments):
        action(*arguments)
        return capsys.readouterr().err.split("\r")[-1]

    with Work(progress=True) as work:
        monkeypatch.setattr(_work, "MAX_SILENCE", float("inf"))
        assert shown(work.fill_silence, "working") == shown(work.advance, "sweep", 1, 3) == ""
        monkeypatch.setattr(_work, "MAX_SILENCE", 0)
        assert shown(work.fill_silence, "sorting tokens 5%").startswith("sorting tokens 5% [")
        assert "2/3" in shown(work.advance, "sweep", 2, 3)
        assert all(part in shown(work.fill_silence, "sampling 40%") for part in ("2/3", "sampling 40%"))
        work.advance("sweep", 3, 3)
        assert shown(work.fill_silence, "writing 9%").startswith("writing 9% [")
    with Work(progress=False) as work:
        capsys.readouterr()
        assert shown(work.fill_silence, "working") == ""
