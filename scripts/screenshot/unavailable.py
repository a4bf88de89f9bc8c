"""The panel where the server extension is off."""

from playwright.sync_api import expect

from tests.browser.panel import Panel
from tests.browser.test_saving import SERVER_OFF

from .studio import Studio


def shoot(studio: Studio) -> None:
    server = studio.serve(args=SERVER_OFF)
    server.write_notebook("work.ipynb", "")
    lab = studio.open(server, "work.ipynb", height=400)
    panel = Panel(lab).open()
    expect(panel.button("Check again")).to_be_visible()
    light = studio.take(panel.node)
    lab.theme("Dark")
    studio.save("unavailable", light, studio.take(panel.node))
