"""The publications that the figures and the chapters cite."""

import tomllib
from functools import cache

from ..core.catalogue import Catalogue
from . import read_text


@cache
def sources() -> Catalogue[dict[str, str]]:
    """The fields of each publication, by key."""
    return Catalogue("source", tomllib.loads(read_text("sources.toml")))


def label(key: str) -> str:
    """The short name of a source: its own `label`, or its first author and year."""
    source = sources()[key]
    first, *others = source["author"].split(" and ")
    name = first.split()[-1] + (" et al." if others else "")
    return source.get("label") or f"{name} {source['year']}"


def publication(key: str) -> str:
    """A source's authors, title, place and year."""
    source = sources()[key]
    authors = source["author"].replace(" and ", ", ").replace(", others", " and others")
    where = ", ".join(source[field] for field in ("howpublished", "year") if field in source)
    return " ".join(f"{part.rstrip('.')}." for part in (authors, source["title"], where) if part)


def how_read(key: str) -> str:
    """What we could read of a source."""
    return f"{sources()[key].get('note', 'Read directly')}."


def reference(key: str) -> str:
    """A source in full, with any note on what we could read of it."""
    return f"{publication(key)} {how_read(key)}" if "note" in sources()[key] else publication(key)


def full_citation(source: str) -> str:
    """One of the library's sources in full with its address, or else a user's own words."""
    if source not in sources():
        return source
    return f"{reference(source)} {sources()[source].get('url', '')}".strip()
