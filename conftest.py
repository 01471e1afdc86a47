"""What the tests in python/tests and tests/browser share."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent


@pytest.fixture(scope="session")
def sample():
    return ROOT / "examples" / "sample.csv"


@pytest.fixture(scope="session")
def binary():
    """The program that `cargo test` built."""
    return (ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "semlat").resolve()


@pytest.fixture
def cli(binary, tmp_path):
    """Runs the binary in a scratch folder, and returns its rows."""

    def run(*arguments):
        done = subprocess.run([binary, *arguments, "--json"], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run
