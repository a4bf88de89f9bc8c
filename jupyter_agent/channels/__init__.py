"""Chat services as a way to drive sessions: the shared layer, and an adapter for each service."""
