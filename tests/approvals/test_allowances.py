import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_agent.approvals.allowances import Allowance, allowance_for
from jupyter_agent.tools.protocol import Proposal


def command(text):
    return Proposal("run", "Run a shell command", text, "bash")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("git status --short", "Run `git status` with any arguments"),
        ("  pip  install 'pandas>=2'\n", "Run `pip install` with any arguments"),
        ("ls -la *.csv", "Run exactly `ls -la *.csv`"),
        ("git -c core.pager=x log", "Run exactly `git -c core.pager=x log`"),
        ("uv run pytest", "Run exactly `uv run pytest`"),
        ("/usr/bin/env python", "Run exactly `/usr/bin/env python`"),
        ("sort data", "Run exactly `sort data`"),
        ("rm data", "Run exactly `rm data`"),
        ("PATH=. git status", None),
        ("git status > out", None),
        ("git status && x", None),
        ("git status `x`", None),
        ('git status "$HOME"', None),
        ("git status\rx", None),
        ("g?t status", None),
        ("git status " + "x" * 2000, None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_rule_for_a_command_is_narrow_or_there_is_none(text, rule):
    allowance = allowance_for("shell", command(text))
    assert (allowance and allowance.text) == rule


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*" \t\n;&|<>()$`\\'\"{}#!*~=", " ", "'", '"', "other", "a"])))
def test_whatever_a_rule_covers_runs_that_program_alone_in_bash(tmp_path_factory, pieces):
    text = "git sub " + "".join(pieces)
    if Allowance("subcommand", "git sub").covers("shell", command(text)):
        folder = tmp_path_factory.mktemp("bash")
        script = 'git() { echo "ran $1"; }; other() { echo other >&2; }\n' + text
        done = subprocess.run(
            ["bash", "-c", script], cwd=folder, env={"PATH": os.defpath}, capture_output=True
        )
        assert (done.stdout, done.stderr, os.listdir(folder)) == (b"ran sub\n", b"", [])


def test_no_rule_covers_a_caution_or_code_that_the_server_imports():
    assert allowance_for("edit_file", Proposal("edit", "", path="a.py")).text == "Edit a.py"
    assert allowance_for("edit_file", Proposal("run", "", path="a.py")) is None
    assert allowance_for("edit_file", Proposal("edit", "", path=".env", caution="why")) is None
    edits = Allowance("edit-cells", "a.ipynb")
    assert not edits.covers("add_cell", Proposal("run", "", notebook="a.ipynb"))
