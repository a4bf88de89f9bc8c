"""Sessions: the queue, turns and their lifecycle."""
