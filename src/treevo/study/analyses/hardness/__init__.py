"""Which instances are hard for semantic GP."""
