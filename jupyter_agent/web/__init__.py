"""What all routes share, and the routes that stream events."""
