"""From parses in the wide fragment to readings: agreement, scope, pronouns and equivalence."""
