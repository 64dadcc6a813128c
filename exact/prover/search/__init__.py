"""The search for certificates and counterexamples. It may guess."""
