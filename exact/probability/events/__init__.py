"""The Boolean circuit over a model's judgements, and its counting node."""
