"""A whole cluster from a scenario. Start with `wiring.py`."""
