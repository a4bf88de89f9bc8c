"""What talks to a model. Each runtime is found by entry point."""
