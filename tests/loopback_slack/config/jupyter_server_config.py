"""Makes the adapter's seconds as short as those of the loopback Slack."""

import os

from jupyter_agent.channels.slack.pacing import Clock

Clock.speed = float(os.environ["LOOPBACK_SLACK_SPEED"])
# Only a test of half-open sockets shortens this: under load, a short one drops sound sockets too.
Clock.ping_interval = float(os.environ.get("LOOPBACK_SLACK_PING", Clock.ping_interval))
