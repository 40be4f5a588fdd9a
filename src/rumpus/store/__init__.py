"""What outlives a process: journals, the room directory, accounts and results, in SQLite or PostgreSQL."""
