"""What "Always" allows: the narrowest kind of call that holds the one that was approved."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from typing import Literal

from ..tools.protocol import Proposal

Kind = Literal["run-cells", "edit-cells", "edit-file", "subcommand", "command"]
FOR_PATHS: tuple[Kind, ...] = ("run-cells", "edit-cells", "edit-file")
LONGEST_COMMAND = 2000

# What is not listed might be an operator, a substitution or a second command.
_WORD = r"""(?:[\w@%+=:,./*?~-]|'[^'\n]*'|"[^"$`\\!\n]*")++"""
_SIMPLE = re.compile(rf"{_WORD}(?:[ \t]++{_WORD})*+")
_PROGRAM = re.compile(r"[\w./+-]+")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9-]*")
# The word after these is a program or a file, so "with any arguments" would allow anything.
_OPEN_ENDED = re.compile(
    r"(ba|da|z|k|c|tc|fi)?sh|i?python[\d.]*|pypy[\d.]*|node|deno|perl|ruby|php|lua|r|rscript|julia"
    r"|sudo|doas|su|env|exec|eval|command|builtin|source|\.|trap|time|timeout|nice|ionice|nohup"
    r"|setsid|stdbuf|flock|chroot|xargs|parallel|watch|strace|busybox|ssh|scp|rsync|npx|uvx|bunx"
    r"|coproc|find|sed|g?awk|make|rm|rmdir|mv|cp|ln|dd|tee|tar|chmod|chown|shred|kill|pkill|killall"
    r"|cat|head|tail|grep|rg|curl|wget|psql|mysql|sqlite3|duckdb"
)
_RUNS_ANOTHER = {"run", "exec", "shell", "eval", "x", "dlx", "tool", "config", "submodule"}


@dataclass(frozen=True)
class Allowance:
    kind: Kind
    target: str

    @property
    def text(self) -> str:
        return {
            "run-cells": f"Run cells in {self.target}",
            "edit-cells": f"Edit cells in {self.target}",
            "edit-file": f"Edit {self.target}",
            "subcommand": f"Run `{self.target}` with any arguments",
            "command": f"Run exactly `{self.target}`",
        }[self.kind]

    def text_for(self, guest: str | None) -> str:
        return self.text + (f", when {guest} asks" if guest else "")

    def covers(self, tool: str, proposal: Proposal) -> bool:
        needed = allowance_for(tool, proposal)
        # Whoever may run any cell in a notebook gains nothing by editing one.
        includes_edits = self.kind == "run-cells" and needed == Allowance("edit-cells", self.target)
        return needed == self or includes_edits


def allowance_for(tool: str, proposal: Proposal) -> Allowance | None:
    """None where no rule would be narrow."""
    if proposal.caution or proposal.effect == "read" or tool == "kernel":
        return None
    if tool == "shell":
        return _for_command(proposal.code.strip(" \t\n"))
    if proposal.notebook:
        return Allowance(
            "run-cells" if proposal.effect == "run" else "edit-cells", proposal.notebook
        )
    if proposal.path and proposal.effect == "edit":
        return Allowance("edit-file", proposal.path)
    return None


def _for_command(command: str) -> Allowance | None:
    if len(command) > LONGEST_COMMAND or not _SIMPLE.fullmatch(command):
        return None
    program, *arguments = shlex.split(command)
    if not _PROGRAM.fullmatch(program):
        return None
    subcommand = arguments[0] if arguments else ""
    is_open_ended = _OPEN_ENDED.fullmatch(posixpath.basename(program).lower())
    if is_open_ended or subcommand in _RUNS_ANOTHER or not _SUBCOMMAND.fullmatch(subcommand):
        return Allowance("command", command)
    return Allowance("subcommand", f"{program} {subcommand}")
