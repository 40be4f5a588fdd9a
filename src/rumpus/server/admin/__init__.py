"""What an operator sees of a running server: /admin and /metrics."""
