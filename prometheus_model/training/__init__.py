"""A training run: its step, its layouts, and the fit to measured runs. Start with `step.py`."""
