"""The numbers in a run's description, as people and spreadsheets write them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.variable import Variable

Values = dict[str, Any]

_SWITCHES = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def check_switch(variable: Variable, value: float) -> None:
    if variable.range.is_switch and value not in (0, 1):
        raise InputError(f"{variable.name} must be 0 or 1")


def read_field(variable: Variable, value: Any) -> float:
    name = variable.name
    if isinstance(value, bool | np.bool_):
        value = int(value)
    if isinstance(value, str):
        value = _SWITCHES.get(value.lower(), value)
        value = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", value)  # pandas and spreadsheets write 8 as 8.0
        if name == "nic_gbps":
            value = re.sub(r" ?(G|Gb/s|Gbps)$", "", value)
    number = float(variable.read_exact(value))
    check_switch(variable, number)
    if variable.range.whole and number > 1e9:
        raise InputError(f"{name} may be at most 1,000,000,000")
    return number


def require(values: Mapping[str, Any], *names: str) -> None:
    if missing := [name for name in names if not values.get(name)]:
        raise InputError(f"{', '.join(missing)} must be given")
