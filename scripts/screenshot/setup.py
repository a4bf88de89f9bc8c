"""The form that connects a model: a first run, and a test of a scripted local server."""

from playwright.sync_api import expect

from tests.browser.panel import Panel
from tests.browser.test_setup import Form

from .studio import Studio


def shoot(studio: Studio) -> None:
    server = studio.serve()
    server.write_notebook("work.ipynb", "")
    lab = studio.open(server, "work.ipynb", height=780)
    panel, form = Panel(lab).open(), Form(lab)
    expect(form.node.get_by_role("listitem")).to_have_count(2)
    first_run = studio.take(panel.node)

    lab.theme("Dark")
    form.field("Provider").select_option("ollama")
    form.field("Address").fill(studio.model.url.removeprefix("http://"))
    form.button("Test").click()
    expect(form.status).to_contain_text("offers")
    studio.model.script("OK")
    form.button("Test").click()
    expect(form.status).to_contain_text("It works")
    lab.page.mouse.move(0, 0)
    studio.save("setup", first_run, studio.take(panel.node))
