"""Type Theory with Records: terms, normal forms, typing and notation. No probability."""
