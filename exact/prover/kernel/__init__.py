"""The only code that can say "proved". It imports only flint and the standard library."""
