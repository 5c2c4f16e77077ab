"""Find and start the system's Chromium, so that Playwright need not download a browser."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

MISSING = "Chromium was not found: install it, or set CHROMIUM to its path"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_NO_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def find() -> str | None:
    """A wrong CHROMIUM is returned as it is, so that it fails rather than skips the tests."""
    if chosen := os.environ.get("CHROMIUM"):
        return shutil.which(chosen) or chosen
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def launch() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find(), args=[_NO_LOOKUPS]) as browser,
    ):
        yield browser
