"""From words to trees to λ-terms."""
