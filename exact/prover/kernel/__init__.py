"""The checker, which alone can say that a claim is proved, and the rules that it trusts."""
