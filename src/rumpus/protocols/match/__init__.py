"""The matchmaker on the loop, the lines that lead to it, and the match protocol."""
