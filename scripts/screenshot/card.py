"""The card at the tour's third request, when the agent has mended its first cell."""

from playwright.sync_api import expect

from jupyter_agent.tour import copy_example
from tests.browser.card import Card

from .studio import Studio


def shoot(studio: Studio) -> None:
    server = studio.serve()
    tour = copy_example(server.root, recorded=True).relative_to(server.root)
    lab = studio.open(server, tour.as_posix())
    lab.command("notebook:run-all-cells")
    prompt = [cell["id"] for cell in lab.cells].index("prompt")
    card = Card(lab, prompt)
    card.answer("corr()")
    card.answer("numeric_only")
    expect(card.request).to_contain_text("lstsq")
    expect(lab.cell(prompt + 1).locator(".jp-OutputArea")).to_contain_text("0.92")
    lab.select(prompt)
    lab.cell(prompt).evaluate("cell => cell.scrollIntoView()")
    lab.page.mouse.move(0, 0)
    studio.save("card", studio.take(lab.page))
