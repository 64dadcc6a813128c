"""Models, the events that judgements compile to, and their weights (CDLL §2 and §3.2)."""
