"""Learning from observation (CDLL §4): histories, the Bayes classifier, derived models."""
