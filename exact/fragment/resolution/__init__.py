"""From a parse in the wide fragment to its readings: scope, pronouns, and equivalence."""
