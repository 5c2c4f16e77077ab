"""A chapter downloaded from the site reads in JupyterLab as it does online, and runs there."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import nbformat
from playwright.sync_api import expect

from hosting import ROOT, offline_page
from prometheus_model import verify
from prometheus_model.data.citing import sources
from prometheus_model.report.captions import MIME_TYPE

SETTINGS = {
    "ServerApp.ip": "127.0.0.1",
    "ServerApp.port": 0,
    "ServerApp.allow_root": True,
    "LabApp.expose_app_in_browser": True,
    # These three would reach for the network.
    "LabApp.news_url": None,
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "LabApp.extension_manager": "readonly",
}


def _answering(runtime):
    for path in runtime.glob("jpserver-*.json"):
        try:
            server = json.loads(path.read_text())
            build_opener(ProxyHandler({})).open(f"{server['url']}api").close()
        except (ValueError, URLError):
            continue
        return server
    return None


@contextmanager
def jupyterlab(folder, home):
    """Yield the server's address and token. It reads none of the user's own settings."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    options = [f"--{name}={value}" for name, value in SETTINGS.items()]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", *options]
    environment = os.environ | dict.fromkeys(names, str(home))
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            for _ in range(1200):
                assert process.poll() is None, "JupyterLab stopped"
                if server := _answering(home):
                    break
                time.sleep(0.1)
            yield server["url"], server["token"]
        finally:
            process.terminate()


@contextmanager
def opened(browser, path, home):
    """Yield a page on which JupyterLab shows a notebook, with its kernel ready."""
    with (
        jupyterlab(path.parent, home) as (address, token),
        offline_page(browser, address) as lab,
    ):
        lab.set_viewport_size({"width": 1280, "height": 16000})  # it draws only the cells in view
        lab.goto(f"{address}lab/tree/{path.name}?token={token}")
        session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        lab.wait_for_function(f"{session}?.kernel?.status == 'idle'")
        yield lab


def test_a_downloaded_chapter_reads_as_online_and_follows_an_input(
    browser, page, site, tmp_path_factory
):
    page.goto(f"{site}book/racks.html")
    online = page.locator(".tag_remove-input p").first.inner_text().replace("’", "'")
    page.get_by_label("Download this page").hover()
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    path = tmp_path_factory.mktemp("downloads") / download.value.suggested_filename
    download.value.save_as(path)
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    charts = sum(MIME_TYPE in output.data for cell in code for output in cell.outputs)

    home = tmp_path_factory.mktemp("jupyter")
    with opened(browser, path, home) as lab:
        text = lab.locator(".jp-RenderedMarkdown")
        expect(text.filter(has_text=online)).to_be_visible(timeout=120_000)
        assert not re.search(r"\{\w+(:\w+)?\}`|\{\{|@\w|:::", "".join(text.all_inner_texts()))
        citation = text.get_by_role("link", name="Quirk et al. 2026")
        expect(citation).to_have_attribute("href", sources().quirk2026sparing["url"])

        lab.evaluate("""() => {
            const top = jupyterapp.shell.currentWidget.content.model.cells.get(1).sharedModel;
            top.setSource(top.getSource().replace("overhead=None", "overhead='about 15%'"));
            return jupyterapp.commands.execute("notebook:run-all-cells");
        }""")
        expect(text.filter(has_text="(your value), and that holds as worded")).to_be_visible()
        expect(text.locator("strong", has_text="“That names the first denominator")).to_be_visible()
        expect(lab.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        expect(lab.locator(".jp-RenderedSVG img")).to_be_visible()
        drawn = lab.locator(".jp-OutputArea .vega-embed :is(canvas, svg.marks)")
        expect(drawn).to_have_count(charts, timeout=120_000)
        assert charts > 0

        before = drawn.last.screenshot()
        slider = lab.locator(".vega-bind").first
        slider.locator("input[type=range]").press("End")
        assert drawn.last.screenshot() != before
        assert slider.inner_text().strip() == "Active GPUs"  # and no logarithm

        lab.set_viewport_size({"width": 1280, "height": 900})
        shutil.copy(ROOT / "book/ledger.ipynb", path.parent)
        trust = [sys.executable, "-m", "jupyter", "trust", path.parent / "ledger.ipynb"]
        subprocess.run(trust, env=os.environ | {"JUPYTER_DATA_DIR": str(home)}, check=True)
        follow = """id => { jupyterapp.commands.execute(
            "rendermime:handle-local-link", {path: "ledger.ipynb", id}) }"""
        lab.evaluate(follow, "#Network")
        expect(lab.get_by_role("heading", name="Network")).to_be_in_viewport()
        lab.evaluate(follow, "#The-ledger")
        with lab.expect_download() as download:
            lab.get_by_role("link", name="JSON", exact=True).click()
        assert len(json.loads(download.value.path().read_text("utf-8"))) == len(verify())
