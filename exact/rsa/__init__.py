"""Rational Speech Acts: literal listeners, speakers, listeners and common ground."""
