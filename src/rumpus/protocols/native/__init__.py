"""The protocol that every game speaks, as plain Socket.IO events on `/rumpus`."""
