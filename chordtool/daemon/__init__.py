"""The query server, and a client that needs only the standard library."""
