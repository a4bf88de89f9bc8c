"""The panel's screens. The model is scripted, and its cells really run."""

import shutil

from PIL import Image
from playwright.sync_api import expect

from jupyter_agent.tour import copy_example
from tests.browser.inline import Inline
from tests.browser.lab import Lab
from tests.browser.panel import Panel
from tests.loopback_model import Call, Fail, Reply
from tests.server import Server

from .studio import Studio

CORRELATION = 'diamonds.corr(numeric_only=True)["price"].sort_values().round(2)'
PLOT = 'diamonds.plot.scatter("carat", "price", s=6, figsize=(6, 1.6));'
ANSWER = (
    "**Weight drives the price.** `carat` has a correlation of $r = 0.92$ with it, and the "
    "price rises faster than the weight. To see what the cut adds:\n\n"
    '```python\ndiamonds.groupby("cut").price.median()\n```'
)


def open_example(studio: Studio, server: Server) -> tuple[Lab, Panel]:
    """The example, without its `%%agent` cell and the words about that."""
    source = copy_example(server.root, recorded=False).with_name("diamonds.csv")
    source.rename(server.root / source.name)
    shutil.rmtree(source.parent)
    load = 'import pandas as pd\n\ndiamonds = pd.read_csv("diamonds.csv")\ndiamonds.head(3)'
    server.write_notebook("diamonds.ipynb", load)
    lab = studio.open(server, "diamonds.ipynb", height=760)
    lab.run(0)
    return lab, Panel(lab).open()


def add_other_sessions(studio: Studio, server: Server) -> None:
    studio.model.script(Fail(400), Call("run_code", code="sales.dtypes"))
    server.session("survey.ipynb").run("Check the columns for missing values")
    waiting = server.session("sales.ipynb")
    waiting.send("Why does the merge lose rows?")
    waiting.next("approval.requested")


def shoot_notebook_7(studio: Studio) -> None:
    """A wide panel, with a failed step above the edit that would mend it."""
    server = studio.serve({**studio.model.env, "JUPYTER_AGENT_RUNTIME": "api"}, app="notebook")
    lab, panel = open_example(studio, server)
    lab.theme("Dark")
    edge = panel.node.evaluate("node => node.getBoundingClientRect().left") - 1
    lab.page.mouse.move(edge, 400)
    lab.page.mouse.down()
    lab.page.mouse.move(600, 400)
    lab.page.mouse.up()
    mending = Call("edit_cell", cell="c0", old="head(3)", new="nlargest(3, 'price')")
    studio.model.script(
        Call("run_code", code="diamonds['Price'].max()"),
        Reply("The column is `price`, in lower case.", [mending]),
    )
    panel.say("Show the dearest stones here instead")
    panel.answer("max()")
    expect(panel.request).to_contain_text("nlargest")
    lab.page.mouse.move(0, 0)
    studio.save("panel-notebook7", studio.take(lab.page))


def shoot(studio: Studio) -> None:
    server = studio.serve({**studio.model.env, "JUPYTER_AGENT_RUNTIME": "api"})
    lab, panel = open_example(studio, server)

    def take() -> Image.Image:
        lab.page.mouse.move(0, 0)
        return studio.take(panel.node)

    expect(panel.picker("Model")).to_be_visible()
    welcome = take()
    studio.model.script(
        Reply(
            "I'll see which columns move with the price.", [Call("add_cell", source=CORRELATION)]
        ),
        Reply("Carat leads. I'll plot it.", [Call("add_cell", source=PLOT)]),
        Reply(ANSWER, input_tokens=21_000),
    )
    panel.say("What drives the price? Plot it.")
    panel.answer("corr(")
    expect(panel.request).to_contain_text("scatter")
    expect(Inline(lab).proposal).to_contain_text("scatter")
    lab.command("jupyter-agent:show-request")
    lab.settled("panel.content.outerNode.scrollTop")
    lab.page.mouse.move(0, 0)
    studio.save("overview", studio.take(lab.page))
    panel.say("Then compare the cuts")
    request = take()
    panel.button("Withdraw").click()
    expect(panel.input).to_have_value("Then compare the cuts")
    panel.input.fill("")
    panel.answer("scatter")
    panel.shows("what the cut adds")
    expect(panel.log.locator(".katex")).to_be_visible()
    lab.page.mouse.move(0, 0)
    studio.save("panel", studio.take(lab.page))

    lab.theme("Dark")
    panel.input.press_sequentially("Are there outliers in @")
    expect(panel.options.first).to_contain_text("diamonds")
    mentions = take()
    panel.input.fill("/")
    commands = take()
    add_other_sessions(studio, server)
    panel.button("Sessions, 1 waiting for you").click()
    expect(panel.sessions).to_have_count(3)
    studio.save("panel-light", welcome, request)
    studio.save("panel-dark", mentions, commands, take())
    shoot_notebook_7(studio)
