"""A symbol's TeX as HTML, for where MathJax would be too slow or cannot run."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta zeta eta theta iota kappa mu nu xi pi rho sigma tau chi psi omega"
_LETTERS = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name}") for name in _GREEK.split()}
_LETTERS |= {name.title(): letter.upper() for name, letter in _LETTERS.items()}
_LETTERS |= {"lambda": "λ", "varepsilon": "ε", "epsilon": "ϵ", "varphi": "φ", "phi": "ϕ"}
_LETTERS |= {"Lambda": "Λ", "Phi": "Φ", "ell": "ℓ"}
_ACCENTS = {"hat": "\N{COMBINING CIRCUMFLEX ACCENT}", "bar": "\N{COMBINING MACRON}"}
_SCRIPT = re.compile(r"([_^])(?:\\mathrm\{([^{}]*)\}|\{([^{}]*)\}|([^\\{]))")


def _script(match: re.Match[str]) -> str:
    mark, upright, *slanted = match.groups()
    tag = "sub" if mark == "_" else "sup"
    return f"<{tag}>{upright or _slanted(''.join(filter(None, slanted)))}</{tag}>"


def _slanted(text: str) -> str:
    """TeX slants letters, but not digits or Greek capitals."""
    return re.sub(r"(?:[A-Za-zα-ϵℓ][\u0300-\u036f]?)+", r"<i>\g<0></i>", text)


def as_html(tex: str) -> str | None:
    """Letters with their accents and scripts, and the signs between them. None for harder TeX."""
    if re.search(r"[<>&]", tex):
        return None
    text = re.sub(r"\\([A-Za-z]+)( (?=[A-Za-z]))?", lambda m: _LETTERS.get(m[1], m[0]), tex)
    text = re.sub(r"\\(hat|bar)\{(.)\}", lambda m: m[2] + _ACCENTS[m[1]], text)
    html, start = "", 0
    for script in _SCRIPT.finditer(text):
        html += _slanted(text[start : script.start()]) + _script(script)
        start = script.end()
    html += _slanted(text[start:])
    return None if re.search(r"[\\{}_^]", html) else html
