"""Plans: one question for many steps, and what an approved one grants."""

import asyncio
from pathlib import Path
from typing import Annotated

from ..errors import AgentError, TooLarge
from ..tools.paths import Paths, is_notebook
from ..tools.protocol import Action, Caller, Plan, Proposal, Result, tool

MOST_ITEMS = 50
LONGEST_TEXT = 8000

# The tools that can ask, and what each one's name grants.
_IN_NOTEBOOKS = {
    "add_cell": "add and run any cell",
    "edit_cell": "edit and run any cell",
    "run_cells": "run cells",
    "move_cell": "move cells",
    "delete_cell": "delete cells",
    "run_code": "run any scratch code",
    "kernel": "interrupt the kernel",
}
_ELSEWHERE = ("edit_file", "shell")
_FREE = ("read_notebook", "inspect", "read_file", "search_files", "request_approval")


def covers(plan: Plan, notebook: str | None, tool: str, proposal: Proposal) -> bool:
    """Whether the plan, made in a session on `notebook`, lists this call."""
    if tool not in plan.tools:
        return False
    if tool in _IN_NOTEBOOKS:
        return proposal.notebook in _notebooks(plan, notebook)
    if tool != "edit_file":
        return True
    # A file that the server could import is granted by its own name, never by its folder's.
    path, by_folder = proposal.path or "", proposal.effect == "edit"
    return any(
        path == file
        or (by_folder and file.endswith("/") and path.startswith(file.removeprefix("./")))
        for file in plan.files
    )


def describe_grants(plan: Plan, notebook: str | None) -> list[str]:
    """All that approving allows, in our words rather than the model's."""
    lines = ["Run any shell command"] if "shell" in plan.tools else []
    if in_notebooks := [words for tool, words in _IN_NOTEBOOKS.items() if tool in plan.tools]:
        lines += [f"In {path}: {', '.join(in_notebooks)}" for path in _notebooks(plan, notebook)]
    for file in plan.files if "edit_file" in plan.tools else ():
        if file.endswith("/"):
            lines.append(f"Edit any file in {'the root folder' if file == './' else file}")
        elif not _is_notebook(file):
            lines.append(f"Edit {file}")
    others = (tool for tool in plan.tools if tool not in (*_IN_NOTEBOOKS, *_ELSEWHERE))
    return lines + [f"Use the tool {tool} with any arguments" for tool in others]


def _is_notebook(path: str) -> bool:
    return not path.endswith("/") and is_notebook(Path(path))


def _notebooks(plan: Plan, own: str | None) -> list[str]:
    return [file for file in plan.files if _is_notebook(file)] or list(filter(None, [own]))


class PlanTool:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    @tool
    async def request_approval(
        self,
        caller: Caller,
        summary: str,
        tools: Annotated[list[str] | None, "Names"] = None,
        files: list[str] | None = None,
        risks: str = "",
        category: str = "",
    ) -> Action:
        """Ask once for a long or risky plan, so that its tools and files don't ask this turn."""
        if not summary.strip():
            raise AgentError("The summary is empty.")
        names = [name.strip() for name in tools or ()]
        if len(summary + risks + category + "".join(names)) > LONGEST_TEXT:
            raise TooLarge(f"A plan may have {LONGEST_TEXT:,} characters at most.")
        if max(len(names), len(files or ())) > MOST_ITEMS:
            raise TooLarge(f"A plan may list {MOST_ITEMS} tools and {MOST_ITEMS} files at most.")
        places = await asyncio.to_thread(self._locate, files or [], caller.notebook)
        others = [place for place in places if not _is_notebook(place)]
        if others and not names:
            names = ["edit_file"]
        if "edit_file" in names and not others:
            raise AgentError("List in `files` the files or folders that edit_file would change.")
        asking = tuple(dict.fromkeys(name for name in names if name and name not in _FREE))
        plan = Plan(summary, asking, places, risks, category)
        proposal = Proposal(
            "read", "Go ahead with a plan", summary, notebook=caller.notebook, plan=plan
        )

        async def perform() -> Result:
            return Result("")  # the answer itself is the result

        return Action(proposal, perform)

    def _locate(self, files: list[str], notebook: str | None) -> tuple[str, ...]:
        """From the root, with a slash after a folder."""
        found = []
        for file in files:
            place = self._paths.locate(file, notebook)
            if place.caution:
                raise AgentError(
                    f"{place.caution} No plan can grant it. Leave it out, and it asks."
                )
            found.append(place.shown + "/" * (file.endswith("/") or place.file.is_dir()))
        return tuple(dict.fromkeys(found))
