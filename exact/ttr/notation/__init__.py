"""Reading and printing terms and declarations."""
