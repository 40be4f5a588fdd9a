"""Socket.IO 4 and 5 (clients 2.x, and 3.x and later): namespaces, events and acknowledgements over Engine.IO."""
