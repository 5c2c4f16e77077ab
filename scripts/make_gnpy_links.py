"""Run GNPy on seeded random lines, for the tests to compare `line_gsnr` with.

Run it where gnpy==3.0.1 is installed, and send its output to prometheus_model/data/gnpy_links.csv.
"""

import csv
import random
import sys
from types import SimpleNamespace

import numpy as np
from gnpy.core.elements import Edfa, Fiber, Transceiver, TransceiverRole
from gnpy.core.info import create_arbitrary_spectral_information
from gnpy.core.parameters import EdfaParams

CENTRE = 299792458 / 1550e-9
GRIDS = [(32, 50), (32, 37.5), (32, 100), (59.84, 75), (64, 100), (90, 100), (118, 150)]


def draw(generator: random.Random) -> dict[str, float]:
    baud, spacing = generator.choice(GRIDS)
    return {
        "spans": generator.choice([1, 1, 1, 2, 3, 5, 10, 20]),
        "span_km": generator.randrange(40, 125, 5),
        "loss_db_per_km": generator.choice([0.17, 0.2, 0.22, 0.25]),
        "extra_loss_db": generator.choice([0, 0, 1, 3]),
        "nf_db": generator.choice([4.5, 5, 5.5, 6]),
        "launch_dbm": generator.randrange(-4, 7),
        "baud_gbd": baud,
        "spacing_ghz": spacing,
        "channels": generator.choice([1, 5, 15, int(2300 / spacing) * 2 + 1]),
        "tx_osnr_db": generator.choice([200, 200, 40, 35]),
    }


def gsnr(line: SimpleNamespace) -> float:
    """Of the middle channel, in its own bandwidth."""
    power = 1e-3 * 10 ** (line.launch_dbm / 10)
    offsets = (np.arange(line.channels) - line.channels // 2) * line.spacing_ghz * 1e9
    light = create_arbitrary_spectral_information(
        CENTRE + offsets,
        pch=power,
        baud_rate=line.baud_gbd * 1e9,
        slot_width=line.spacing_ghz * 1e9 - 1,
        tx_osnr=line.tx_osnr_db,
        tx_power=power,
    )
    glass = {"length": line.span_km, "length_units": "km", "loss_coef": line.loss_db_per_km}
    glass |= {"dispersion": 16.7e-6, "effective_area": 83e-12, "pmd_coef": 0}
    glass |= {"con_in": 0, "con_out": line.extra_loss_db}
    gain = line.span_km * line.loss_db_per_km + line.extra_loss_db
    erbium = {"type_variety": "fixed", "type_def": "fixed_gain", "p_max": 60, "gain_min": 0}
    erbium |= {"gain_flatmax": 60, "nf_model": SimpleNamespace(nf0=line.nf_db), "nf_ripple": [0]}
    erbium |= {"f_min": 190e12, "f_max": 197e12, "gain_ripple": [0], "dgt": [1, 1]}
    for _ in range(line.spans):
        fibre = Fiber(uid="fibre", params=dict(glass))
        fibre.ref_pch_in_dbm = line.launch_dbm
        settings = {"gain_target": gain, "tilt_target": 0, "out_voa": 0, "in_voa": 0}
        amplifier = Edfa(
            uid="amplifier", params=EdfaParams.default_values | erbium, operational=settings
        )
        light = amplifier(fibre(light))
    receiver = Transceiver(uid="receiver")
    receiver(light, TransceiverRole.RECEIVER)
    receiver.update_snr(line.tx_osnr_db)
    return float(receiver.snr[line.channels // 2])


if __name__ == "__main__":
    generator = random.Random(1)
    lines = [draw(generator) for _ in range(200)]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*lines[0], "gsnr_db"])
    writer.writerows([*line.values(), f"{gsnr(SimpleNamespace(**line)):.4f}"] for line in lines)
