"""A typical value for every input, around which the property tests sample."""

from prometheus_model import quantity, symbols
from prometheus_model.report.glossary import example_inputs

# The tests halve and double each value, and these would then leave their ranges.
_WITH_ROOM = {
    "unsplit_share": "45%",
    "expert_layers": "15",
    "mtp_layers": "2",
    "shared_experts": "2",
    "domain_gpus": "144",
    "slice_gpus": "40",
    "confidence": "45%",
    "goodput": "45%",
    "domain_power": "240 kW",
    "duty": "45%",
    "group_index": "2.1",
    "pue": "2.1",
    "load_factor": "45%",
    "floor_share": "48%",
    "mover_efficiency": "48%",
    "tiers": "4",
    "oversubscription": "2.5",
    "required_osnr": "18 dB",
    "symbol_rate": "53 GBd",
    "spans": "4",
    "dispersion": "-6 ps/nm/km",
}
# A switch is sampled between its two settings, so that both branches of a formula are tested.
_SWITCHES = {name: 0.45 for name, symbol in symbols.items() if symbol.range.is_switch}

TYPICAL = example_inputs() | _SWITCHES | {name: quantity(x) for name, x in _WITH_ROOM.items()}
