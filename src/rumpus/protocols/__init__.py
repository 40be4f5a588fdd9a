"""The adapter API, and the protocols that are not particular to one game."""
