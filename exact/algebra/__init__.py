"""Exact numbers, distributions and the prover. Nothing here knows about language."""
