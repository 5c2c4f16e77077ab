"""Write the package's version into each file that has to quote it as plain text."""

import re
from pathlib import Path

from prometheus_model import __version__

ROOT = Path(__file__).parent.parent
QUOTING = [ROOT / name for name in ("CITATION.cff", "_config.yml", "docs/installing.md")]
_QUOTED = re.compile(r"((?<!cff-)[Vv]ersion:? |prometheus_model-)\d+\.\d+\.\d+")


def stamped(text: str, version: str = __version__) -> str:
    """Some text with this version wherever it names one, in words or in a wheel's name."""
    return _QUOTED.sub(rf"\g<1>{version}", text)


if __name__ == "__main__":
    for path in QUOTING:
        path.write_text(stamped(path.read_text("utf-8")), encoding="utf-8")
