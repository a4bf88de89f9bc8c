"""What the agent is told of itself."""
