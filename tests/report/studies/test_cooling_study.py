import pytest

from prometheus_model import convert, figures, laws
from prometheus_model.report.studies import cooling


def test_both_fluids_flow_at_about_the_limits_of_metas_specification():
    loop = cooling.loop("flc")
    assert convert(loop.flow, "L/min") / convert(loop.heat, "kW") == pytest.approx(1.5, rel=0.01)
    air = laws.coolant_flow(heat=1, **cooling.air())
    assert convert(air, "CFM") == pytest.approx(0.146, rel=0.03)


def test_heat_runs_downhill_at_both_ends_of_the_radiator():
    loop, air_in = cooling.loop("aalc"), figures.aalc_air_inlet.value
    assert loop.inlet > air_in
    assert loop.outlet > air_in + cooling.air()["temperature_rise"]


def test_catalina_takes_its_reported_six_positions_or_only_its_own_racks():
    assert cooling.positions(1, 20e3)["Catalina"] == 6
    assert cooling.positions(0, 20e3).to_dict() == {"Catalina": 2, "Clemente": 1, "San Miguel": 1}


def test_no_part_is_cheaper_in_the_worst_case_and_only_flc_has_chillers():
    best, worst = cooling.overheads(worst=False), cooling.overheads(worst=True)
    assert (best <= worst).all(axis=None)
    assert worst["Chillers"]["AALC"] == 0 < worst["Chillers"]["FLC"]


def test_the_pumps_follow_the_pump_makers_rule():
    # Horsepower is US gallons a minute times psi, over 1,714 times the efficiency.
    watts_for_a_kilowatt = 745.7 * (1.5 / 3.785) * 25 / (1714 * 0.5)
    pumps = cooling.overheads(worst=True)["Pumps"]["AALC"]
    assert 1000 * pumps == pytest.approx(watts_for_a_kilowatt, rel=0.01)
