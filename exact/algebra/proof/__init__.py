"""The prover: a search that may be clever, and a small checker that alone can say "proved"."""
