"""What a power trace shows, and what would smooth it. Start with `analysis.py`."""
