"""Lark grammars, lexicons and sample models, read as package data."""
