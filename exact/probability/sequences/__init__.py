"""The infinite conjunctions and disjunctions of CDLL §2."""
