"""Where the two papers meet: sentences interpreted in models, and RSA over them."""
