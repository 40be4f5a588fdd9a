"""Hosts rooms: their clock, their commits, their connections, their bots and their outside calls."""
