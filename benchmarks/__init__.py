"""Speed and memory, measured on a real server against a model on loopback."""
