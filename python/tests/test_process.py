"""Training beside the interpreter: other threads, progress, Ctrl-C and forks."""

import signal
import subprocess
import sys

import pytest
import semlat

ENDLESS = """
import pathlib, signal, sys, threading, time, semlat

# A job in the background would ignore it.
signal.signal(signal.SIGINT, signal.default_int_handler)

def speak():
    time.sleep(1.5)
    print("a thread ran", flush=True)

model, sample = semlat.LDA(5, n_iter=5), pathlib.Path(sys.argv[1])
before = model.fit(sample).components_
threading.Thread(target=speak).start()
try:
    model.set_params(n_iter=2_000_000_000).fit(sample)
except KeyboardInterrupt:
    print("stopped, and kept the old model" if model.components_ is before else "lost")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a Unix signal")
def test_training_lets_threads_run_shows_progress_and_stops_at_ctrl_c(sample):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS, sample], **pipes) as run:
        try:
            assert run.stdout.readline() == "a thread ran\n"
            assert any("sweep" in line for line in run.stderr)
            run.send_signal(signal.SIGINT)
            assert run.communicate(timeout=60)[0] == "stopped, and kept the old model\n"
        finally:
            run.kill()


FORKED = """
import multiprocessing, pathlib, sys, semlat

def train(_):
    return semlat.LDA(5, n_iter=20).fit(pathlib.Path(sys.argv[1])).top_words()

own = train(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(train, range(2)) == [own, own]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_child_can_train(sample):
    subprocess.run([sys.executable, "-c", FORKED, sample], check=True, timeout=60)


def test_the_stubs_match_the_module(tmp_path):
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_missing_imports = True\n")
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file", "mypy.ini", semlat._native.__name__]
    subprocess.run(command, cwd=tmp_path, check=True)
