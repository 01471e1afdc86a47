"""Every shader variant under Tint, Chromium's compiler. Unlike naga, it proves that barriers are reached uniformly."""

import os
import subprocess
from pathlib import Path

import pytest

ERRORS = """async (code) => {
    globalThis.device ??= await (await navigator.gpu.requestAdapter()).requestDevice({requiredFeatures: ["subgroups"]});
    const {messages} = await device.createShaderModule({code}).getCompilationInfo();
    return messages.filter(({type}) => type == "error").map(({lineNum, message}) => `${lineNum}: ${message}`);
}"""


@pytest.fixture
def errors(browser, tmp_path):
    # WebGPU needs a secure context, which a file is and a blank page is not.
    empty = tmp_path / "empty.html"
    empty.write_text("<!doctype html>")
    page = browser.new_page()
    page.goto(empty.as_uri())
    # The standard asks for this directive, and naga refuses it.
    yield lambda source: page.evaluate(ERRORS, "enable subgroups; " + source)
    page.close()


def test_tint_accepts_every_variant(errors, tmp_path):
    root = Path(__file__).parents[2]
    # These are built already. With `--lib`, cargo would also build the Python binding as a test.
    command = ["cargo", "test", "--workspace", "--all-features", "--tests", "write_all_kernels", "--", "--ignored"]
    subprocess.run(command, cwd=root, env=os.environ | {"SEMLAT_SHADERS": str(tmp_path)}, check=True)
    found = {path.name: errors(path.read_text(encoding="utf-8")) for path in tmp_path.glob("*.wgsl")}
    assert found
    assert {name: messages for name, messages in found.items() if messages} == {}


def test_tint_refuses_a_barrier_that_some_invocations_skip(errors):
    source = """@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) index: u32) {
        if index == 0u { workgroupBarrier(); }
    }"""
    assert "uniform" in errors(source)[0]
