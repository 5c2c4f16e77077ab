"""A power trace: reading it, what would smooth it, and its charts. Start with `analysis.py`."""
