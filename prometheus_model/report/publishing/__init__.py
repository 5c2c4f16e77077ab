"""The steps of a build, which `report.sphinx` connects to Sphinx's events."""
