"""Requests, their answers, rules and the history, on each surface of a tab."""

from playwright.sync_api import expect

from ..loopback_model import Call, Reply
from .axe import assert_accessible
from .card import LOAD, Card, tab_to
from .inline import Inline
from .panel import Panel

BUSY = (
    "import os, time\nopen('began', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.02)"
)
WIDGET = "from jupyter_agent.widgets import Approvals\nApprovals()"
ANSWERS = "**/api/agent/approvals/*"


def shell(command):
    return Call("shell", command=command)


def answered(server):
    return [(one["status"], one["where"]) for one in server.api("GET", "approvals")["approvals"]]


def take_back(lab, why, edit):
    """Take up the offer to copy an edit that was not used."""
    offer = lab.page.locator(".Toastify__toast", has_text="Your edit was not used")
    expect(offer).to_contain_text(why)
    lab.page.context.grant_permissions(["clipboard-read"])
    offer.get_by_role("button", name="Copy my edit").click()
    assert lab.page.evaluate("navigator.clipboard.readText()") == edit
    expect(offer).to_have_count(0)


def test_the_widget_approves_while_the_kernel_is_busy_and_a_second_tabs_card_closes_by_itself(
    server, open_lab, model
):
    server.write_notebook("work.ipynb", WIDGET, BUSY)
    server.write_notebook("second.ipynb", f"{LOAD}\n%agent approvals")
    first, second = open_lab(server), open_lab(server, "second.ipynb")
    first.run(0)
    second.run(0)
    widget, card = (Card(lab, 0).shows("Nothing is waiting for you") for lab in (first, second))
    first.run(1, wait=False)
    first.until((server.root / "began").exists)

    model.script(shell("touch approved"), shell("git status -s"), "Ran.")
    session = server.session(name="Quarterly figures")
    session.send("go")
    card.shows("Waiting for you", "touch approved")
    expect(widget.request).to_contain_text("“Quarterly figures”")
    expect(widget.request).to_contain_text("Expires")
    assert_accessible(first.page, ".jp-Agent-card")
    widget.answer("touch approved")

    expect(card.request).to_contain_text("git status -s")
    expect(card.request).not_to_contain_text("touch approved")
    expect(card.node.locator(".jp-Agent-verdict")).to_contain_text("Approved by")
    expect(card.node.locator(".jp-Agent-verdict")).to_contain_text("in a card")
    assert (server.root / "approved").exists()
    widget.answer("git status", "Always…")
    widget.button("Approve and always allow").click()
    card.shows("Nothing is waiting for you")
    expect(card.request).to_have_count(0)
    assert session.next("turn.finished")["answer"] == "Ran."
    assert first.evaluate("panel.sessionContext.session.kernel.status") == "busy"

    expect(card.node.get_by_role("list", name="Rules")).to_contain_text("“Quarterly figures”")
    assert_accessible(second.page, ".jp-Agent-card")
    card.node.get_by_role("button", name="Revoke: Run `git status`").click()
    expect(widget.node.get_by_role("list", name="Rules")).to_have_count(0)
    assert answered(server) == [("approved", "card")] * 2
    assert first.new_errors == second.new_errors == []


def test_an_edit_outlasts_a_failed_post_and_a_reload_and_is_what_runs(server, open_lab, model):
    model.script(
        Call("add_cell", source="x = 6  # \u202e"),
        Call("add_cell", source="y = 1"),
        Call("edit_cell", cell="c0", old="1", new="2"),
        Call("add_cell", source="w = 1"),
        "Finished.",
    )
    server.write_notebook("work.ipynb", "1")
    lab = open_lab(server)
    ui, keys, session = Inline(lab), lab.page.keyboard, server.session()
    session.send("go")
    ui.proposes(0, "x = 6").click(ui.proposal, "Edit…")
    editor = ui.proposal.get_by_role("textbox", name="The code to approve")
    expect(editor).to_be_focused()
    expect(editor).to_have_text("x = 6  # U+202E")
    keys.press("ControlOrMeta+End")
    keys.press("Backspace")
    keys.type("add\nx * 7")  # each of a, d d and x would be a command of the notebook
    keys.press("Escape")
    expect(ui.proposal.get_by_role("button", name="Discard")).to_be_focused()
    ui.check()
    # The command first brings a request into view, if it must, and the notice soon goes.
    notice = lab.page.get_by_text("This request is being edited.")
    lab.until(lambda: notice.count() or lab.command("jupyter-agent:approve"))

    lab.page.route(ANSWERS, lambda route: route.abort(), times=1)
    editor.press("Shift+Enter")
    expect(ui.proposal.get_by_role("alert")).to_have_text("The Jupyter server cannot be reached.")
    expect(editor).to_be_focused()
    lab.errors.clear()
    lab.reload()
    expect(editor).to_have_text("x = 6  # addx * 7")
    # Every view of the request shows the one edit, so none can approve the agent's code.
    panel = Panel(lab).open()
    expect(panel.request.get_by_role("textbox")).to_have_text("x = 6  # addx * 7")
    panel.request.get_by_role("textbox").press("ControlOrMeta+End")
    keys.type(" + 0")
    expect(editor).to_have_text("x = 6  # addx * 7 + 0")
    expect(lab.page.get_by_role("button", name="Approve", exact=True)).to_have_count(0)
    ui.click(ui.proposal, "Approve my edit")
    expect(lab.cell(1).locator(".jp-OutputArea")).to_contain_text("42")
    assert lab.sources == ["1", "x = 6  # add\nx * 7 + 0"]
    expect(lab.page.get_by_text("Your edit was not used")).to_have_count(0)

    # Someone else answers the next one while it is being edited here.
    ui.proposes(1, "y = 1").click(ui.proposal, "Edit…")
    keys.type("z = ")
    [waiting] = server.api("GET", "approvals", status="pending")["approvals"]
    server.api("POST", f"approvals/{waiting['id']}", {"decision": "deny", "where": "cli"})
    take_back(lab, "Denied by", "z = y = 1")

    # The cell changes under an edit, which is approved and then cannot be used.
    panel.answer("Edit and run a cell", "Edit…")
    keys.type("mine = ")
    lab.type(0, "0")
    panel.button("Approve my edit").click()
    take_back(lab, "had changed", "mine = 2")

    # And one is decided while the page is away.
    panel.answer("w = 1", "Edit…")
    keys.type("v = ")
    here = lab.page.url
    lab.save()
    lab.page.goto("about:blank")
    [waiting] = server.api("GET", "approvals", status="pending")["approvals"]
    server.api("POST", f"approvals/{waiting['id']}", {"decision": "deny", "where": "cli"})
    lab.page.goto(here)
    take_back(lab, "Denied by", "v = w = 1")

    panel.open().shows("Finished.")
    edited, denied, outdated, _ = panel.steps.all()
    expect(outdated).to_contain_text("Your edit was not used. Copy my edit")
    expect(outdated).not_to_contain_text("Edited and approved")
    expect(edited).to_contain_text("Edited and approved by")
    expect(denied).to_contain_text("on the command line")
    edited.get_by_role("button", expanded=False).click()
    expect(edited.get_by_role("group", name="Code")).to_have_text("x = 6  # addx * 7 + 0")
    assert answered(server)[:2] == [("approved", "notebook"), ("denied", "cli")]
    assert lab.new_errors == []


def test_the_panel_shows_a_plan_makes_a_rule_by_keyboard_and_lists_what_happened(lab, model):
    server, keys, panel = lab.server, lab.page.keyboard, Panel(lab).open()
    plan = {"summary": "**Tidy** <b>up</b>\u202e", "risks": "None", "files": ["a\u200b.md"]}
    pushed_away = "echo safe" + "\n" * 60 + " " * 400 + "echo hidden"
    model.script(
        Call("request_approval", **plan),
        shell(pushed_away),
        shell("git status"),
        Reply("", [Call("read_notebook")] * 3 + [shell("git status -s")]),
        "Finished.",
    )
    panel.say("go")
    expect(panel.request).to_contain_text("**Tidy** <b>up</b>U+202E")
    expect(panel.request.get_by_role("list")).to_contain_text("aU+200B.md")
    panel.is_accessible()
    panel.answer("Risks: None", "Deny")

    hidden = panel.request.get_by_text("hidden")
    expect(panel.button("Show all 61 lines")).to_be_in_viewport()
    expect(hidden).not_to_be_in_viewport()
    panel.button("Show all 61 lines").click()
    panel.button("Deny").scroll_into_view_if_needed()
    expect(hidden).to_be_in_viewport()
    expect(panel.button("Always…")).to_have_count(0)
    panel.button("Deny").click()

    expect(panel.request).to_contain_text("git status")
    [waiting] = server.api("GET", "approvals", status="pending")["approvals"]
    panel.button("Approve").focus()
    tab_to(panel.button("Always…")).press("Enter")
    rule = waiting["rule"].replace("`", "")
    expect(panel.request.get_by_role("listitem")).to_have_text(rule)
    keys.press("Escape")
    expect(panel.button("Always…")).to_be_focused()
    keys.press("Enter")
    panel.is_accessible()
    tab_to(panel.button("Approve and always allow")).press("Enter")
    panel.shows("Finished.")

    panel.button("Rules and history, 1 rule in force").click()
    history = panel.node.get_by_role("list", name="History")
    expect(history.get_by_role("listitem").first).to_contain_text(f"rule: {rule}")
    asked = history.get_by_role("listitem").filter(has_text="Asked").first
    expect(asked).to_contain_text("git status")
    expect(asked).to_contain_text("turn started by")
    expect(history).not_to_contain_text("Read the notebook")
    history.get_by_role("button", name="Allowed 3 reads").click()
    expect(history.get_by_text("Read the notebook")).to_have_count(3)
    history.get_by_role("button", name="Denied Run a shell command").click()
    expect(history).to_contain_text("echo hidden")
    panel.is_accessible()
    panel.button(f"Revoke: {waiting['rule']}").click()
    expect(history.get_by_role("listitem").first).to_contain_text("Rule revoked")
    expect(history.get_by_role("listitem").first).to_contain_text("in the panel")
    assert server.api("GET", "rules", session=waiting["session"])["rules"] == []
    keys.press("Escape")
    expect(panel.input).to_be_focused()

    # Another session fills more than a page.
    model.script(Reply("", [Call("read_notebook")] * 99), "Read.")
    server.session("other.ipynb").run()
    lab.command("jupyter-agent:show-rules")
    expect(history).to_contain_text("Rule made")
    panel.node.get_by_role("checkbox", name="All sessions").check()
    expect(history).to_contain_text("Allowed 99 reads")
    expect(history).not_to_contain_text("Rule made")
    panel.button("Show older").click()
    expect(history).to_contain_text("Rule made")
    lab.theme("Dark")
    panel.is_accessible()
    assert lab.new_errors == []
