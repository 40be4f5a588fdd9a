"""Many kinds of work, each at its usual size and at ten times it."""
