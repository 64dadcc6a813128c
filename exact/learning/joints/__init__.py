"""The one joint distribution over what is recorded of a situation (readings C8 and C9)."""
