"""Makes the adapter's seconds as short as those of the loopback Slack."""
