"""One runnable derivation for each claim of the two papers."""
