"""Figures as the press prints them, put into the plain forms that `hedges` reads."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ..errors import InputError, warn
from .hedges import StatedValue, read_printed
from .quantities import tidy
from .things import GPU_WORDS, OTHERS
from .units import MULTIPLIERS, Unit, nearest_word, read_unit

_HEDGES = {
    "about": "some|circa|ca?\\.|(?:an )?estimated|close to|on the order of",
    "nearly": "just under|just below|just shy of|slightly under|approaching",
    "over": "(?:just|well|slightly|a little) (?:over|above|more than)|upwards? of|in excess of"
    "|north of|above|exceeding|greater than|not? (?:less|fewer) than|a minimum of",
    "up to": "well under|fewer than|below|not? more than|as (?:many|much|high) as|a maximum of",
    "several": "multiple",
    "tens of": "dozens of",
    "": "from|exactly|a total of|(?:once )?every",
}
_TRAILING_HEDGES = {"over": " or more| and above|[ -]plus|\\+", "up to": " or less| or fewer"}
_TRAILING_HEDGES["about"] = " or so"

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: n for n, word in enumerate(_ONES.split())}
_NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_MULTIPLES = {"once": "1x", "twice": "2x", "double": "2x", "triple": "3x"}
_SMALL = rf"(?:{'|'.join(_NUMBER_WORDS)})\b"
_AND = rf" and(?= {_SMALL}(?! hundred))"  # within one number, and not between two
_IN_WORDS = rf"\b{_SMALL}(?:[ -](?:hundred\b(?:{_AND})?|{_SMALL}))*"
_LARGE = "|".join(MULTIPLIERS)
_SHORT = {"k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion"}
_SHORT |= {"t": "trillion", "tn": "trillion", "trn": "trillion"}
_SHORT |= {"mm": "million", "mln": "million", "bln": "billion"}

_CURRENCIES = {"US$": "USD", "$": "USD", "€": "EUR", "£": "GBP"}
_CURRENCIES |= {code: code for code in ("USD", "EUR", "GBP", "JPY", "CNY")}
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_AMOUNT = rf"\d(?:[.,]?\d|[ '_]\d{{3}}(?!\d))*(?: ?(?:{_LARGE}|{'|'.join(_SHORT)})\b)?"

# Things that are counted, and words that say which kind is meant without changing how many.
_THINGS = """gpu chip accelerator processor tpu cpu superchip core card server node host machine
    tray rack cabinet row pod domain cluster building hall datacenter datacentre center centre
    site campus region switch port link cable optic transceiver token parameter step job"""
_THING = rf"(?:{'|'.join(_THINGS.split())})(?:e?s)?\b"
_DESCRIBING = """ai data compute training dense sparse peak total liquid-cooled air-cooled nvidia
    amd google aws amazon intel huawei hopper blackwell rubin vera grace ultra trainium ironwood
    instinct ascend it hbm memory bandwidth power capacity performance goodput mfu uptime
    utilization utilisation efficiency gas diesel"""
# A name with a digit in it is a product or a precision: H100, MI300X, Trainium2, FP4, HBM3e.
_DESCRIPTION = rf"(?:{'|'.join(_DESCRIBING.split())}|(?![xe]\d|ft[23])[a-z]+-?\d\w*|7x)\b"
_COMPARISON = "more|faster|higher|larger|bigger|greater|better|as (?:much|many|fast|large|powerful)"
_OTHER_MEASURES = {"gallon": "L", "acre": "m^2", "hectare": "m^2", "foot": "m", "feet": "m"}
_OTHER_MEASURES |= {"inch": "m", "yard": "m", "ton": "kg", "tonne": "kg", "pound": "kg or GBP"}
_OTHER_MEASURES |= {"gram": "kg", "volt": "W", "amp": "W", "cent": "USD", "degree": "kelvin"}
_OTHER_MEASURES |= {"decade": "yr", "quarter": "yr", "point": "%"}

# These would pass for metres and seconds.
_MILLIONS = re.compile(rf"(?<=\d)m(?= (?i:{_DESCRIPTION}|{_THING}))")
_UNCLEAR = {
    r"\dm (?:cable|link)": "m could be metres or a million; write the word",
    r"(?<![\d.,])1[0,]+s of ": "s could be seconds or a plural; write `10 s` or `tens of`",
    "¥": "¥ could be JPY or CNY; write the code",
}

_sub = partial(re.sub, flags=re.IGNORECASE)


def _plain_hedge(text: str) -> str:
    """Swap a hedge for the plain one at the front, so `500 or more` becomes `over 500`."""
    for hedge, phrases in _HEDGES.items():
        text = _sub(rf"^(?:{phrases}) ", f"{hedge} ", text)
    for hedge, phrases in _TRAILING_HEDGES.items():
        text = _sub(rf"^(.*\w)(?:{phrases})$", rf"{hedge} \1", text)
    text = _sub(rf"^(\S*\d(?: ?(?:{_LARGE}|[kmb]))?)(?:\+|-plus) ", r"over \1 ", text)
    return _sub(r"^multi-?(?=\w+watt)", "several ", text).strip()


def _digits_for(found: re.Match[str]) -> str:
    """The digits for a number in words, such as `two hundred and six`."""
    total = 0
    for word in re.findall(r"\w+", found[0].lower()):
        number = _NUMBER_WORDS.get(word, 0)
        if number and total % (10 if number < 10 and total % 100 >= 20 else 100):
            raise InputError(f"cannot read {found[0]!r} as one number; write it in digits")
        total = total * 100 if word == "hundred" else total + number
    return str(total)


def _with_both_hundreds(found: re.Match[str]) -> str:
    """`two to three hundred` in full. In `fifty to two hundred` the first number stands alone."""
    first, last = (_NUMBER_WORDS[found[i].lower()] for i in (1, 3))
    return f"{found[1]} hundred to {found[3]}" if 0 < first < last else found[0]


def _fraction_for(found: re.Match[str]) -> str:
    """`half a million` as `0.5 million`, and a bare `two-thirds` as `67%`."""
    parts = _FRACTIONS[found[2].lower()]
    share = Fraction(int(found[1] or 1), parts)
    if share > 1 or share.denominator != parts:  # `2 quarters` is a time
        return found[0]
    return f"{float(share):.2g} " if found[3] else f"{float(share):.0%}"


def _in_digits(text: str) -> str:
    """Numbers in words, powers of ten and multiples, as digits."""
    text = _sub(rf"\b({_SMALL[:-2]}|hundred)fold\b", r"\1-fold", text)
    text = _sub(r"\bseveral hundred\b", "hundreds of", text)
    text = _sub(r"\ba hundred\b", "one hundred", text)
    shared = (
        rf"(?<!ty[ -])(?<!hundred and )\b({_SMALL})( to | and | or | ?[-–] ?)({_SMALL})(?= hundred)"
    )
    text = _sub(shared, _with_both_hundreds, text)
    text = _sub(_IN_WORDS, _digits_for, text)
    text = _sub(r"\b(\d+) and a half\b", r"\1.5", text)
    text = _sub(r"(?<=\d) point (?=\d)", ".", text)
    text = _sub(r"\b1 in ([1-9]\d{0,2})$", lambda found: f"{100 / int(found[1]):.2g}%", text)
    text = _sub(r"\b(?:once|twice|double|triple)\b", lambda m: _MULTIPLES[m[0].lower()], text)
    text = _sub(r"\bhalf a dozen\b", "6", text)
    text = _sub(r"\b(?:a|(\d+)) dozen\b", lambda found: str(12 * int(found[1] or 1)), text)
    names = "|".join(_FRACTIONS)
    text = _sub(rf"\b(?:a |(\d)[ -])?({names})s?\b( (?:of )?an? )?", _fraction_for, text)
    if not re.search(r"\d", text) and text.count(" a ") < 2:
        text = _sub(r"\b(?<!of )an? (?!few)", "1 ", text)
    text = _sub(r"(?<=\d)(?: times|[ -]?fold)\b", "x", text)
    text = _sub(r"(?<=\d) ?[x×*·] ?10(?:\^|\*\*)\(?([-+]?\d+)\)?", r"e\1", text)
    text = _sub(r"(?<![\d.,])10\^([-+]?\d+)", r"1e\1", text)
    text = _sub(r"(?<=\d) ?(ml?n|bl?n|tr?n)\b", lambda found: " " + _SHORT[found[1].lower()], text)
    return _sub(r"\bper cent\b", "percent", _sub(r"(?<=\d)-(?=[a-z]{2})", " ", text))


def _price_for(found: re.Match[str]) -> str:
    """A matched price with its multiplier in full and its currency's code last."""
    suffix = r"(?<=\d) ?([a-z]{1,3})\b"
    amount = _sub(suffix, lambda m: " " + _SHORT.get(m[1].lower(), m[1]), found[2])
    return f"{amount} {_CURRENCIES[found[1].upper()]}"


def _in_a_column_of(found: re.Match[str]) -> str:
    """The ` million $` that a unit of `$M` stands for."""
    return f" {_SHORT.get(found[2].lower(), found[2])} {found[1]}"


def _with_currency_last(text: str) -> str:
    """`$40B` as `40 billion USD`, and `$30-$40 billion` likewise."""
    scale = rf"(?:{_LARGE}|{'|'.join(_SHORT)})"
    text = _sub(rf"(?<=\d) ({_CURRENCY}) ?({scale})\b", _in_a_column_of, text)
    text = _sub(rf"^(.*?({_CURRENCY}) ?{_AMOUNT}(?: to | and | ?[-–] ?))\2 ?", r"\1", text)
    prices = rf"{_AMOUNT}(?:(?: to | and | ?[-–] ?){_AMOUNT})?"
    text = _sub(rf"(?<![a-z])({_CURRENCY}) ?({prices})", _price_for, text)
    return _sub(r"(?<![a-z])(US\$|[$€£])", lambda found: " " + _CURRENCIES[found[1].upper()], text)


def _counted_in_time(found: re.Match[str]) -> str:
    """The `server-` of `H100 server hours`, the `GPU-` of `H100 hours`, and nothing for `job`."""
    last = found[0][:-1].split()[-1].lower().removesuffix("s")
    if re.fullmatch(OTHERS, last):
        return f"{last}-"
    return "" if re.fullmatch(_THING, last) and last not in GPU_WORDS else "GPU-"


def _without_things(text: str) -> str:
    """Drop the words that name what is counted, and keep the number and its unit."""
    thing = rf"(?:{_DESCRIPTION} )*(?:{_THING}|{_DESCRIPTION})"
    text = re.sub(r"\b([kcm]?m)([23])\b", r"\1^\2", text)  # or m2 would pass for a product
    text = _sub(rf" \((?:{_DESCRIPTION},? ?)+\)", "", text)
    text = _sub(rf"(?<=[x%]) (?:{_COMPARISON})$", "", text)
    text = _sub(r"flop(s?)(?:/s(?:ec)?| per second| a second)(?!\w)", "FLOPS", text)
    vague = rf"(?<!tens)(?<!hundreds){''.join(f'(?<!{word}s)' for word in MULTIPLIERS)}"
    of_something = r" of(?: (?!per\b|an?\b)[a-z][\w-]*)+(?= per | an? |$)"
    text = _sub(rf"(?<=[a-z%]){vague}{of_something}", "", text)
    text = _sub(rf"(?:(?: per| an?| each) |/){thing}(?!-| hours?\b| days?\b)| each$", "", text)
    text = _sub(rf"(?<=[ /]){thing}[ -](?=hours?\b|days?\b)", _counted_in_time, text)
    return _sub(rf" {thing}(?![-\w])", "", text)


def _without_other_noun(text: str) -> str:
    """Drop, with a warning, a last plural that is neither a unit nor close to one."""
    found = re.fullmatch(rf"(.*(?:\d[kKM]?|{_LARGE}|s of|several)) ([A-Za-z]{{3,}}s)", text)
    if not found or nearest_word(found[2]) or found[2].lower().rstrip("s") in MULTIPLIERS:
        return text
    warn(f"{found[2]!r} is read as a count of things")
    return found[1]


def _refuse_other_measures(text: str) -> None:
    """Raise for a measure such as gallons, and name the unit to write in its place."""
    for word in re.findall("[a-z]+", text.lower()):
        if unit := _OTHER_MEASURES.get(re.sub("(?<=ch)es$|s$", "", word)):
            if unit == "m" and "sq" in text.lower():
                unit = "m^2"
            raise InputError(f"{word!r} is not a unit here; write the figure in {unit}")


def plain(text: str) -> str:
    """A figure in the words that `read_printed` knows: `over 0.5 million` or `40 billion USD`."""
    text = tidy(text).replace("-^", "^-")  # a raised minus sign comes before the power
    text = _with_currency_last(_in_digits(_plain_hedge(_MILLIONS.sub(" million", text))))
    _refuse_other_measures(text)
    return tidy(_without_other_noun(_without_things(text)))


def other_things(text: str) -> list[str]:
    """The things other than GPUs that a figure names, such as the `servers` of `500 servers`."""
    named = re.findall(rf"\b{_THING}", text, re.IGNORECASE)
    return [word for word in named if not word.lower().startswith(GPU_WORDS)]


def read_claim(
    text: str, decimal_comma: bool = False, expected: Unit | None = None, whole: bool = False
) -> StatedValue:
    """Read a figure as the press prints it, such as `upwards of half a million H100 GPUs`.

    It must have the dimension of any `expected` unit. If it is `whole`, `20.736` is ambiguous.
    """
    for pattern, reason in _UNCLEAR.items():
        if re.search(pattern, text):
            raise InputError(f"in {text!r}, {reason}")
    if not _MILLIONS.search(text):
        with suppress(InputError):
            return read_printed(text, expected, decimal_comma, whole)
    words = plain(text)
    try:
        return replace(read_printed(words, expected, decimal_comma, whole), text=text)
    except InputError as error:
        if words == tidy(text):
            raise
        raise InputError(f"{text!r}, read as {words!r}: {error}") from None


def as_amount(printed: StatedValue) -> StatedValue:
    """The same figure with `FLOPs` as operations, not as operations a second."""
    rate = re.search(r"(?i)\b([a-z]*?)flop(s?)\b", printed.unit.text)
    if not rate or not (rate[2] or len(rate[1]) > 1):  # `PFLOP` is an amount already
        return printed
    text = printed.unit.text.replace(rate[0], rate[1][:1].upper() + "FLOP")
    return replace(printed, unit=read_unit(text))
