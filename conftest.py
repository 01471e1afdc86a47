"""What the tests in python/tests and tests/browser share."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent


@pytest.fixture
def sample():
    return ROOT / "examples" / "sample.csv"


@pytest.fixture
def cli(tmp_path):
    """Runs the binary that `cargo test` built in a scratch folder, and returns its rows."""
    binary = (ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "semlat").resolve()

    def run(*arguments):
        done = subprocess.run([binary, *arguments, "--json"], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run
