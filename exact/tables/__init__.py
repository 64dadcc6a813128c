"""Tables over named axes, distributions, and the ways to evaluate them."""
