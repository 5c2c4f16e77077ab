"""What a cell shows, and the notice that a sentence no longer fits the chapter's inputs."""

from dataclasses import dataclass
from typing import Any

# The key, in an output's metadata, of the notices that keep a chapter from being published.
STALE = "prometheus_model_stale"


@dataclass(frozen=True)
class Output:
    """What a cell shows, by MIME type."""

    bundle: dict[str, Any]

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        return self.bundle

    def __repr__(self) -> str:
        return str(self.bundle["text/plain"])


def emit(bundle: dict[str, Any], **metadata: object) -> None:
    """Show a MIME bundle below the running cell."""
    from IPython.display import display

    display(bundle, raw=True, metadata=metadata)  # type: ignore[no-untyped-call]


def emit_with_notices(bundle: dict[str, Any], notices: list[str]) -> None:
    """Show a bundle, and record its notices where a build will find them."""
    metadata = {STALE: notices} if notices else {}
    emit(bundle, **metadata)


def no_longer_true(sentence: str) -> str:
    """The notice that stands beside a sentence whose check has failed."""
    return f"No longer true with these inputs: “{sentence}”"
