"""Engine.IO 3 and 4: a session of text and binary messages over long-polling or WebSocket."""
