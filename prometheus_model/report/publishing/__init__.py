"""The parts of the Sphinx extension that `report.sphinx` sets up."""
