"""The program's own tools, when a setting turns them on. This module imports no SDK."""

import sys
from collections.abc import Mapping

from ...protocol import RuntimeFailure

SETTING = "JUPYTER_AGENT_CLAUDE_TOOLS"
NOTEBOOKS = "runtimes/claude/own/notebooks.md"
# Any other needs a terminal, changes permissions or folders, or works after the turn has ended.
TOOLS = ("Agent", "Bash", "Edit", "Glob", "Grep", "Read", "WebFetch", "WebSearch", "Write")


def are_wanted(environment: Mapping[str, str]) -> bool:
    value = environment.get(SETTING, "").strip()
    if value.lower() in ("", "off", "false", "no", "0"):
        return False
    if value.lower() not in ("on", "true", "yes", "1"):
        raise RuntimeFailure(
            f"{SETTING} (AgentApp.claude_tools) is {value!r}. Set it to on or off, and restart"
            " the server."
        )
    if sys.platform == "win32":
        raise RuntimeFailure(f"Claude Code's own tools need Linux or macOS. Set {SETTING} to off.")
    return True
