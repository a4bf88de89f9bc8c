"""A request's answers, and the rules and history that they leave. The model is scripted."""

from PIL import Image
from playwright.sync_api import expect

from tests.loopback_model import Call, Reply

from .panel import CORRELATION, open_example
from .studio import Studio

PLAN = Call(
    "request_approval",
    summary="Write the findings to a report, beside the notebook.",
    files=["report.md"],
    risks="It replaces an earlier report.",
)


def shoot(studio: Studio) -> None:
    server = studio.serve({**studio.model.env, "JUPYTER_AGENT_RUNTIME": "api"})
    lab, panel = open_example(studio, server)

    def take() -> Image.Image:
        lab.page.mouse.move(0, 0)
        return studio.take(panel.node)

    studio.model.script(
        Reply("I'll look at the notebook first.", [Call("read_notebook"), Call("inspect")]),
        Call("edit_cell", cell="c0", old="head(3)", new="describe()"),
        Reply("Now, what moves with the price?", [Call("add_cell", source=CORRELATION)]),
        Call("add_cell", source='diamonds.groupby("cut").price.median()'),
        Reply("Carat leads. I'll write that up.", [PLAN]),
        Call("edit_file", path="report.md", new="Weight drives the price.\n"),
        "The report is in `report.md`.",
    )
    panel.say("What drives the price? Write a report.")
    expect(panel.request).to_contain_text("describe()")
    request = take()
    panel.button("Edit…").click()
    lab.page.keyboard.press("ControlOrMeta+End")
    lab.page.keyboard.type(".round()")
    editing = take()
    panel.button("Approve my edit").click()
    panel.answer("corr(", "Always…")
    always = take()
    panel.button("Approve and always allow").click()
    studio.save("approvals", request, editing, always)

    lab.theme("Dark")
    expect(panel.request).to_contain_text("earlier report")
    plan = take()
    panel.button("Approve").click()
    panel.shows("The report is in")
    panel.button("Rules and history, 1 rule in force").click()
    expect(panel.node.get_by_role("list", name="History")).to_contain_text("report.md")
    studio.save("approvals-history", plan, take())
