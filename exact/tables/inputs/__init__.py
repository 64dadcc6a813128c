"""From what users have to the cells of a table."""
