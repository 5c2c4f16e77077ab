"""A build re-executes its chapters, and offers launch buttons only if it has an address."""

import shutil

import nbformat
import pytest
from sphinx.errors import ConfigError

import checks
from hosting import ROOT, build, offline_page, serve, write_config
from publishing import launch

ADDRESS = "https://git.example.org/owner/name"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """One chapter under the real configuration. It shows a value from a module beside it."""
    book = tmp_path_factory.mktemp("book")
    write_config(book / "_config.yml")
    (book / "_toc.yml").write_text("format: jb-book\nroot: page\n")
    (book / "library.py").write_text("answer = 'first answer'")
    stale = [nbformat.v4.new_output("display_data", {"text/plain": "stale answer"})]
    cells = [
        nbformat.v4.new_markdown_cell("# Page"),
        nbformat.v4.new_code_cell("import library\nlibrary.answer", outputs=stale),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), book / "page.ipynb")
    return book


@pytest.fixture(scope="module")
def first_build(book, tmp_path_factory):
    result = build(book, repository=f"{ADDRESS}.git")
    assert result.returncode == 0, result.stdout
    return shutil.copytree(book / "_build" / "html", tmp_path_factory.mktemp("first") / "html")


def test_a_build_follows_the_library_and_leaves_the_chapter_alone(book, first_build):
    (book / "library.py").write_text("answer = 'second answer'")
    result = build(book)
    assert result.returncode == 0, result.stdout
    for html, answer in ((first_build, "first"), (book / "_build" / "html", "second")):
        for name in ("page.html", "_sources/page.ipynb"):
            text = (html / name).read_text("utf-8")
            assert f"{answer} answer" in text
            assert "stale answer" not in text
    assert "stale answer" in (book / "page.ipynb").read_text("utf-8")

    (book / "library.py").write_text("answer = 1 / 0")
    result = build(book)
    assert result.returncode != 0
    assert "code cell 1 of page.ipynb failed" in result.stdout
    assert "ZeroDivisionError" in result.stdout


def test_a_sentence_that_is_no_longer_true_fails_the_build(tmp_path):
    write_config(tmp_path / "_config.yml")
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: racks\n")
    text = (ROOT / "book/racks.ipynb").read_text("utf-8")
    changed = text.replace("example_overhead=None", "example_overhead='about 15%'")
    (tmp_path / "racks.ipynb").write_text(changed, encoding="utf-8")
    result = build(tmp_path)
    assert result.returncode != 0
    assert "racks.ipynb cannot be published" in result.stdout
    assert "“That names the first denominator and gives the second number.”" in result.stdout


def test_there_are_no_launch_buttons_without_an_address(html):
    for path in html.rglob("*.html"):
        assert 'href="https://mybinder.org' not in path.read_text("utf-8")
        assert 'href="https://colab' not in path.read_text("utf-8")


def test_an_address_brings_launch_buttons(browser, first_build):
    with serve(first_build) as site, offline_page(browser, site) as page:
        assert checks.visit(page, site, "page.html") == []
        assert f"%pip install git+{ADDRESS}@main" in page.locator(".pm-launch").inner_text()
        page.get_by_label("Run this chapter").hover()
        assert page.locator(".dropdown-launch-buttons a:visible").get_attribute("href") == (
            "https://mybinder.org/v2/git/https%3A%2F%2Fgit.example.org%2Fowner%2Fname/main"
            "?urlpath=lab/tree/page.ipynb"
        )


def test_a_repository_on_github_gets_colab_too():
    repository = launch.Repository("https://github.com/example.org/name", "abc123")
    assert repository.launchers("book/a.ipynb") == {
        "Binder": "https://mybinder.org/v2/gh/example.org/name/abc123?urlpath=lab/tree/book/a.ipynb",
        "Colab": "https://colab.research.google.com/github/example.org/name/blob/abc123/book/a.ipynb",
    }
    assert "On Colab" in repository.note("book/a.ipynb")


@pytest.mark.parametrize(
    "address", ["owner/name", "git@example.org:a/b", "https://me:pw@example.org/a"]
)
def test_a_malformed_address_is_refused(monkeypatch, address):
    monkeypatch.setenv("BOOK_REPOSITORY", address)
    with pytest.raises(ConfigError, match="BOOK_REPOSITORY must look like"):
        launch.repository()
