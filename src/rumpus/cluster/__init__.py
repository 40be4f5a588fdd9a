"""Makes several processes one server. A node is one process, and each room has one node for its owner."""
