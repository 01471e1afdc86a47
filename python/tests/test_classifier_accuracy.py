"""The quick parts of scripts/compare_svm.py and scripts/compare_logistic.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "compare_svm.py"


@pytest.mark.skipif("SEMLAT_DATA" not in os.environ, reason="SEMLAT_DATA is not set")
def test_the_default_svm_keeps_up_with_scikit_learn_on_whole_and_short_texts(binary):
    command = [sys.executable, SCRIPT, binary, os.environ["SEMLAT_DATA"], "enron-spam", "poliblog"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif("SEMLAT_DATA" not in os.environ, reason="SEMLAT_DATA is not set")
def test_logistic_regression_keeps_up_with_a_tuned_scikit_learn_and_is_as_sure_as_it_is_right(binary):
    command = [sys.executable, SCRIPT.with_name("compare_logistic.py"), binary, os.environ["SEMLAT_DATA"], "poliblog"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
