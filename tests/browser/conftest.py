"""Headless Chromium, with WebGPU on its own software driver."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        webgpu = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet + webgpu)
