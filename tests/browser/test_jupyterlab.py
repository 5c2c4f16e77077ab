"""A chapter downloaded from the site runs in JupyterLab, and its charts show there."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import nbformat
from playwright.sync_api import expect

from hosting import offline_page
from prometheus_model.report.charts import MIME_TYPE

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


def test_a_downloaded_chapter_runs_and_shows_its_charts(browser, page, site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    page.goto(f"{site}book/mtbi.html")
    page.get_by_label("Download this page").hover()
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)

    # With the stored outputs gone, whatever shows must have been computed.
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    charts = sum(MIME_TYPE in output.data for cell in code for output in cell.outputs)
    for cell in code:
        cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, path)

    with (
        jupyterlab(folder, tmp_path_factory.mktemp("jupyter")) as (address, token),
        offline_page(browser, address) as lab,
    ):
        lab.set_viewport_size({"width": 1280, "height": 16000})  # it draws only the cells in view
        lab.goto(f"{address}lab/tree/{path.name}?token={token}")
        session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        lab.wait_for_function(f"{session}?.kernel?.status == 'idle'")
        lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(lab.locator(".jp-InputPrompt", has_text=f"[{len(code)}]")).to_have_count(1)
        expect(lab.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        drawn = lab.locator(".jp-OutputArea .vega-embed :is(canvas, svg.marks)")
        expect(drawn).to_have_count(charts, timeout=120_000)
        assert charts > 0

        before = drawn.last.screenshot()
        lab.locator(".vega-bind input[type=range]").first.press("End")
        assert drawn.last.screenshot() != before
