"""Proofs, counterexamples and thresholds, for all values of some parameters."""
