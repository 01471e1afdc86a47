"""`python -m semlat` is the binary: the same output, exit statuses and signals."""

import importlib.metadata
import os
import signal
import subprocess
import sys
import time

import pytest
import semlat

MODULE = [sys.executable, "-m", "semlat"]
unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs Unix signals")


@pytest.mark.parametrize(
    "line", ["--version", "train --help", "info SAMPLE --json", "train lda", "info nowhere.slm", "completions bash"]
)
def test_output_and_status_are_those_of_the_binary(line, binary, sample, tmp_path):
    arguments = [sample if word == "SAMPLE" else word for word in line.split()]
    ours = subprocess.run([*MODULE, *arguments], cwd=tmp_path, capture_output=True, check=False)
    theirs = subprocess.run([binary, *arguments], cwd=tmp_path, capture_output=True, check=False)
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)


def test_it_imports_no_other_package():
    done = subprocess.run([sys.executable, "-X", "importtime", *MODULE[1:], "-V"], capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.decode().splitlines()}
    assert "semlat" in imported
    assert not imported & {"numpy", "scipy", "sklearn", "joblib", "tqdm"}


def test_the_package_shows_all_of_its_names():
    assert {"LDA", "predict", "InputError", "__version__"} <= set(semlat.__all__) <= set(dir(semlat))
    assert all(hasattr(semlat, name) for name in semlat.__all__)
    assert not hasattr(semlat, "nothing")


def test_the_wheel_declares_the_command():
    scripts = importlib.metadata.distribution("semlat").entry_points.select(group="console_scripts")
    assert scripts["semlat"].load() is importlib.import_module("semlat.__main__").main


@unix
def test_a_closed_pipe_ends_it_quietly(sample):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MODULE, "info", sample], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@unix
@pytest.mark.parametrize("name, status", [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_saves_a_checkpoint(name, status, sample, tmp_path):
    line = ["train", "lda", sample, "-k", "3", "--iterations", "2000000000", "--checkpoint-every", "0.2", "-o", "m.slm"]
    # A job in the background would ignore Ctrl-C.
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*MODULE, *line], cwd=tmp_path, stderr=subprocess.PIPE, text=True, **listening) as run:
        try:
            deadline = time.monotonic() + 60
            while not (tmp_path / "m.slm.checkpoint").exists():
                assert run.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            run.send_signal(getattr(signal, name))
            errors = run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert run.returncode == status
    assert "saving a checkpoint" in errors and "Traceback" not in errors
    assert [path.name for path in tmp_path.iterdir()] == ["m.slm.checkpoint"]
