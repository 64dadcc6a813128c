"""The probability of an event: decomposition, conditioning and decision diagrams."""
