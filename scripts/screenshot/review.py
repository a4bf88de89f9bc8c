"""Proposals, review and asking. The model is scripted, and its cells really run."""

from nbformat.v4 import new_markdown_cell
from PIL import Image
from playwright.sync_api import expect

from jupyter_agent.tour import copy_example
from tests.browser.inline import Inline
from tests.loopback_model import Call

from .studio import Studio

LOAD = 'import pandas as pd\n\ndiamonds = pd.read_csv("diamonds.csv")'
BY_CUT = 'by_cut = diamonds.groupby("cut").price\nby_cut.mean().round().nlargest(2)'
CORRELATION = "round(diamonds.carat.corr(diamonds.price), 2)"
WIDE, NARROW, HEIGHT = 960, 480, 640


def shoot(studio: Studio) -> None:
    server = studio.serve({**studio.model.env, "JUPYTER_AGENT_RUNTIME": "api"})
    table = copy_example(server.root, recorded=False).with_name("diamonds.csv")
    table.rename(server.root / table.name)
    heading = new_markdown_cell("## Price by cut")
    server.write_notebook("diamonds.ipynb", LOAD, heading, BY_CUT, "diamonds.shape")
    lab = studio.open(server, "diamonds.ipynb", WIDE, HEIGHT)
    ui, page = Inline(lab), lab.page
    lab.command("notebook:run-all-cells")

    def take() -> Image.Image:
        page.mouse.move(0, 0)
        expect(page.get_by_text("Saving")).to_have_count(0)
        return studio.take(page)

    def take_narrow_and_dark(command: str) -> Image.Image:
        page.set_viewport_size({"width": NARROW, "height": HEIGHT})
        lab.theme("Dark")
        lab.command(command)
        lab.settled("panel.content.outerNode.scrollTop")
        picture = take()
        page.set_viewport_size({"width": WIDE, "height": HEIGHT})
        lab.theme("Light")
        return picture

    studio.model.script(
        Call("edit_cell", cell="c2", old="mean", new="median"),
        Call("delete_cell", cell="c3"),
        Call("add_cell", source=CORRELATION),
        "Done.",
    )
    server.session("diamonds.ipynb").send("Use medians, and check the link with weight")
    ui.proposes(2, "median")
    studio.save("proposal", take())
    proposal = take_narrow_and_dark("jupyter-agent:show-request")
    ui.click(ui.proposal, "Approve the rest of this turn")
    expect(lab.cell(3)).to_contain_text("0.92")
    lab.command("jupyter-agent:review")
    ui.reviews(2, "edited")
    lab.settled("panel.content.outerNode.scrollTop")
    lab.cell(1).evaluate("cell => cell.scrollIntoView()")
    studio.save("review", take())
    studio.save("review-narrow", proposal, take_narrow_and_dark("jupyter-agent:review"))

    server.write_notebook("ask.ipynb", "prices = [326, 334, 2757]", "sum(prices) / len(price)")
    lab = studio.open(server, "ask.ipynb", WIDE, 440)
    page = lab.page
    lab.begin("notebook:run-all-cells")
    expect(page.get_by_role("button", name="Fix with agent")).to_be_visible()
    lab.select(0)
    lab.command("jupyter-agent:edit-cell")
    lab.cell(0).get_by_role("textbox", name="change this cell").fill("Read them from diamonds.csv")
    studio.save("ask", take())
