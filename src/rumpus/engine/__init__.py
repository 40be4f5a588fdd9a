"""The game API and the room as a deterministic state machine. Nothing here does I/O."""
