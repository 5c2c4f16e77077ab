"""Power traces of millions of rows. Start with `reading.py`."""
