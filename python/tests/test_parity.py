"""Every task gives equal rows, notices and files through the command line and through Python.

The cases are the table in parity.toml.
"""

import json
import math
import re
import shlex
import shutil
import subprocess
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import semlat

TABLE = tomllib.loads((Path(__file__).parent / "parity.toml").read_text())
CASES = [(cli, python) for group in TABLE["cases"].values() for cli, python in group]


def run(binary, folder, line):
    done = subprocess.run([binary, *shlex.split(line)], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def inputs(binary, sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copy(sample, folder / "posts.csv")
    for name, text in TABLE["files"].items():
        (folder / name).write_text(text)
    for line in TABLE["setup"]:
        run(binary, folder, line)
    return folder


def without_spelling(text):
    """A notice without its times, and with flags and keywords alike reduced to their words."""
    text = re.sub(r"\d+\.\d+ s\b|([\d.]+|inf|NaN)M tokens/s", "", text)
    text = re.sub(r"`semlat[ .](\w+)[ \w]*`", r"\1", text)
    return re.findall(r"[^\W_]+", text.replace("=True", "").replace(" -o", " output"))


def notices_in(errors):
    lines = re.split(r"\n(?!  )", errors.strip()) if errors else []
    # Python keeps the rows, and a slow machine logs its progress.
    unshown = r"wrote +standard output|reading: |[\w ]+ \d+/\d+.* left$|(working|[\w ]+ \d+%), \d+[smh]"
    is_shown_alike = [not re.match(unshown, line) for line in lines]
    return [without_spelling(line) for line, is_alike in zip(lines, is_shown_alike, strict=True) if is_alike]


def assert_same(found, printed):
    if isinstance(found, np.ndarray):
        printed = list(printed.values()) if isinstance(printed, dict) else printed
        np.testing.assert_array_equal(found, np.array(printed, dtype=found.dtype))
    elif isinstance(found, dict):
        assert list(found) == list(printed)
        assert_same(list(found.values()), list(printed.values()))
    elif isinstance(found, list):
        for one, other in zip(found, printed, strict=True):
            assert_same(one, other)
    elif printed is None:
        assert found is None or not math.isfinite(found)
    else:
        # JSON has only the digits that single precision needs.
        assert found == printed or (isinstance(found, float) and found == float(np.float32(printed)))


def assert_frames_hold(table):
    """Both kinds of frame have every cell that is text, a list or a mapping."""
    by_pandas = table.to_pandas()
    by_polars = table.to_polars()
    assert by_pandas.shape == by_polars.shape and len(by_pandas) == len(table)
    for field in table:
        if table[field].dtype == object:
            cells = list(table[field])
            assert list(by_pandas[field].astype(object).where(by_pandas[field].notna(), None)) == cells
            assert by_polars[field].to_list() == cells


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("line", "expression"), CASES, ids=[line for line, _ in CASES])
def test_python_agrees_with_the_command_line(line, expression, binary, inputs, tmp_path, monkeypatch):
    by_command = shutil.copytree(inputs, tmp_path / "command")
    by_python = shutil.copytree(inputs, tmp_path / "python")
    done = run(binary, by_command, f"{line} --json")
    monkeypatch.chdir(by_python)
    with warnings.catch_warnings(action="ignore", category=semlat.SemlatWarning):
        result = eval(expression, {"semlat": semlat, "Path": Path, "posts": Path("posts.csv")})

    summary = result if isinstance(result, semlat.Summary) else result.summary
    assert [without_spelling(f"{heading} {text}") for heading, text in summary] == notices_in(done.stderr)
    assert files_in(by_python) == files_in(by_command)
    rows = [json.loads(row) for row in done.stdout.splitlines()]
    assert len(rows) == (len(result) if isinstance(result, semlat.Table) else 0)
    for at, row in enumerate(rows):
        assert_same({field: result[field][at] for field in result}, row)
    if rows:
        assert_frames_hold(result)


@pytest.mark.filterwarnings("ignore::semlat.SemlatWarning")
@pytest.mark.parametrize("expression", [python for _, python in CASES if re.search(r"\bposts[,)]", python)])
def test_a_data_frame_gives_the_rows_of_its_file(expression, inputs, tmp_path, monkeypatch):
    results = []
    for name, posts in ("file", Path("posts.csv")), ("frame", pd.read_csv(inputs / "posts.csv")):
        monkeypatch.chdir(shutil.copytree(inputs, tmp_path / name))
        results.append(eval(expression, {"semlat": semlat, "Path": Path, "posts": posts}))
    of_file, of_frame = results
    assert files_in(tmp_path / "frame").keys() == files_in(tmp_path / "file").keys()
    if isinstance(of_file, semlat.Table):
        pd.testing.assert_frame_equal(of_frame.to_pandas(), of_file.to_pandas())
