"""Entailment between sentences, and countermodels."""
