"""Headless Chromium, for the tests of our pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium(unavailable):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        unavailable("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
