"""One picture of a whole audit: a mark for each figure, which links to its row."""

from collections.abc import Callable, Collection
from html import escape

from ..charts.style import VERDICT_COLOURS
from ..core.text.markup import NOT_MATHS
from .checks import MISMATCHES, VERDICTS, Check
from .summary import audited, is_weak_pass
from .wording import name_of

# A verdict has a sign as well as a colour.
_SIGNS = {"discrepant": "≠", "reinterpreted": "!", "unexplained": "?"}
_SIGNS |= {"plausible": "≈", "reproduced": "=", "given": "·"}
STYLE = "".join(f".pm-{name} {{ --pm-colour: {c}; }}\n" for name, c in VERDICT_COLOURS.items())
STYLE += """
.pm-map dl { display: grid; grid-template-columns: max-content 1fr; gap: .3rem .6rem; margin: .8rem 0; }
.pm-map { --pm-size: 24px; }
.pm-map dl :is(dt, dd) { width: auto; margin: 0 !important; line-height: var(--pm-size); }
.pm-map dt { max-width: 9rem; overflow-wrap: anywhere; }
.pm-map dd, .pm-key { display: flex; flex-wrap: wrap; gap: 3px; }
.pm-key { gap: .4rem 1rem; }
.pm-key > * { display: inline-flex; gap: .3rem; align-items: center; }
.pm-map .pm-mark {
  display: inline-block; box-sizing: border-box; width: var(--pm-size); height: var(--pm-size);
  border: calc(var(--pm-size) / 12) solid var(--pm-colour); border-radius: 17%; text-align: center;
  font: bold calc(var(--pm-size) * 5 / 8) / 1.33 Arial, sans-serif;
  color: #000 !important; text-decoration: none !important;
  background: color-mix(in srgb, var(--pm-colour) 75%, white);
}
.pm-map .pm-mark:is(.pm-weak, .pm-given) { color: inherit !important; background: none; }
.pm-map .pm-mark.pm-weak { border-style: dashed; }
.pm-map .pm-mark.pm-given { border: none; line-height: 1.6; background: #8883; }
"""  # noqa: E501


def _classes(verdict: str, is_weak: bool) -> str:
    return f'class="pm-mark pm-{verdict}{" pm-weak" if is_weak else ""}"'


def _mark(check: Check, address: str, is_small: bool) -> str:
    figure, is_weak = check.figure, is_weak_pass(check)
    verdict = check.verdict + (", on a weak test" if is_weak else "")
    says = escape(f"{name_of(figure)}: {figure.printed.text} ({verdict})")
    # A small picture stands in a text, where a hundred stops would hold up the Tab key.
    stop = ' tabindex="-1"' if is_small and check.verdict not in MISMATCHES else ""
    return (
        f'<a {_classes(check.verdict, is_weak)} href="{address}" title="{says}"{stop} '
        f'aria-label="{says}">{_SIGNS[check.verdict]}</a>'
    )


def _key(checks: list[Check], has_filter: bool) -> str:
    """Each verdict's mark and count. Where there is a filter, each sets it."""

    def entry(tag: str, count: int, words: str, mark: str = "") -> str:
        text = f"{count:,} {words}"
        text = f'<a href="?verdict={tag}">{text}</a>' if has_filter else text
        return f"<span>{mark}{text}</span>" if count else ""

    def sample(verdict: str, is_weak: bool = False) -> str:
        sign = "" if is_weak else _SIGNS[verdict]
        return f'<span {_classes(verdict, is_weak)} aria-hidden="true">{sign}</span> '

    entries = [entry(v, sum(c.verdict == v for c in checks), v, sample(v)) for v in _SIGNS]
    weak = sum(map(is_weak_pass, checks))
    entries.append(entry("weak", weak, "of the passes, on a weak test", sample("plausible", True)))
    key = f'<p class="pm-key">{" ".join(entries)}</p>'
    if has_filter and (failing := sum(check.verdict in MISMATCHES for check in checks)):
        link = f'<a href="?verdict=failing">Show the {failing} that do not hold</a>'
        key = f'<p class="pm-failing">{link}</p>{key}'
    return key


def audit_map(
    checks: Collection[Check],
    address: Callable[[Check], str],
    has_filter: bool = False,
    is_small: bool = False,
) -> str:
    """The marks, by subject and then by verdict. `address` gives the link to a check's row."""
    figures = audited(checks)
    subjects: dict[str, list[Check]] = {}
    for check in figures:
        subjects.setdefault(check.figure.subject or "figures", []).append(check)
    lines = []
    for subject, own in subjects.items():
        own.sort(key=lambda check: (VERDICTS.index(check.verdict), is_weak_pass(check)))
        marks = " ".join(_mark(check, address(check), is_small) for check in own)
        lines.append(f"<dt>{escape(subject[:1].upper() + subject[1:])}</dt><dd>{marks}</dd>")
    key, marks = _key(figures, has_filter), f"<dl>{''.join(lines)}</dl>"
    if is_small:
        return f'<div class="pm-map pm-small {NOT_MATHS}">{marks}{key}</div>'
    return f'<div class="pm-map {NOT_MATHS}">{key}{marks}</div>'
