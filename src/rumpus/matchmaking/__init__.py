"""Who plays with whom: tickets, parties, teams, matches and ratings. Nothing here does I/O or reads a clock."""
