"""Build a book, serve it as Pages would, and open it with the network cut."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
PREFIX = "/some/repo/"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}


def write_config(path, execute="force"):
    """Write the book's configuration elsewhere, from where it still finds the extension."""
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    config["execute"]["execute_notebooks"] = execute
    config["sphinx"]["local_extensions"]["publishing"] = str(ROOT / "book/_ext")
    path.write_text(yaml.safe_dump(config))


def build(source, *options, repository=""):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", source, *options]
    return subprocess.run(
        [*command, "--warningiserror", "--nitpick", "--keep-going", "--quiet"],
        env=os.environ | {"BOOK_REPOSITORY": repository, "BOOK_REVISION": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@contextmanager
def serve(folder):
    """Yield the address of `folder`. Nothing answers outside the prefix."""

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            self.directory = str(folder)
            inside = path.startswith(PREFIX)
            return super().translate_path(path.removeprefix(PREFIX)) if inside else ""

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{PREFIX}"
        finally:
            server.shutdown()


@contextmanager
def offline_page(browser, address, **options):
    """A page that can reach the server of `address` and no other."""
    origin = re.match(r"http://[^/]+/", address)[0]
    with browser.new_context(viewport=DESKTOP, **options) as context:
        context.set_default_timeout(120_000)
        context.route(re.compile(f"^(?!{re.escape(origin)})"), lambda route: route.abort())
        yield context.new_page()
