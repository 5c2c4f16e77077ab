"""A symbol's TeX as HTML, for where MathJax would be too slow or cannot run."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta zeta eta theta iota kappa mu nu xi pi rho sigma tau chi psi omega"
_LETTERS = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name}") for name in _GREEK.split()}
_LETTERS |= {name.title(): letter.upper() for name, letter in _LETTERS.items()}
_LETTERS |= {"lambda": "λ", "varepsilon": "ε", "epsilon": "ϵ", "varphi": "φ", "phi": "ϕ"}
_LETTERS |= {"Lambda": "Λ", "Phi": "Φ", "ell": "ℓ"}
_ACCENTS = {"hat": "\N{COMBINING CIRCUMFLEX ACCENT}", "bar": "\N{COMBINING MACRON}"}
_UPRIGHT = r"\\mathrm\{[^{}]*\}"
_SCRIPT = re.compile(rf"([_^])(?:\{{((?:{_UPRIGHT}|[^{{}}])*)\}}|({_UPRIGHT}|[^\\{{]))")
# TeX slants letters, but not digits or Greek capitals.
_RUN = re.compile(rf"({_UPRIGHT})|((?:[A-Za-zα-ϵℓ][\u0300-\u036f]?)+)|</?su[bp]>")


def _script(match: re.Match[str]) -> str:
    tag = "sub" if match[1] == "_" else "sup"
    return f"<{tag}>{match[2] or match[3] or ''}</{tag}>"


def _run(match: re.Match[str]) -> str:
    upright, slanted = match.groups()
    if upright:
        return upright.removeprefix(r"\mathrm{").removesuffix("}")
    return f"<i>{slanted}</i>" if slanted else match[0]


def as_html(tex: str) -> str | None:
    """Letters with their accents and scripts, and the signs between them. None for harder TeX."""
    text = re.sub(r"\\([A-Za-z]+)( (?=[A-Za-z]))?", lambda m: _LETTERS.get(m[1], m[0]), tex)
    text = re.sub(r"\\(hat|bar)\{(.)\}", lambda m: m[2] + _ACCENTS[m[1]], text)
    html = _RUN.sub(_run, _SCRIPT.sub(_script, text))
    return None if re.search(r"[<>&]", tex) or re.search(r"[\\{}_^]", html) else html
