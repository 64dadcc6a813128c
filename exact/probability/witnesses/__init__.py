"""The search for the objects and records that may witness a type."""
