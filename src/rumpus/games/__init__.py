"""The games that ship with Rumpus. Each uses the public API only."""
