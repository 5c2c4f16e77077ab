"""A fault log: reading it, what it says of MTBI and spares, and its charts."""
