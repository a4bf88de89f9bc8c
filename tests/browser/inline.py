"""What the agent shows in a notebook's cells, as a person finds their way around it."""

from playwright.sync_api import expect

from .axe import assert_accessible

OURS = ".jp-Agent-slot, .jp-Agent-reviewDock, .jp-Agent-waiting, .jp-Agent-changesButton"


class Inline:
    def __init__(self, lab):
        self.lab, page = lab, lab.page
        self.proposal = page.locator(".jp-Agent-proposal")
        self.marks = page.locator(".jp-Agent-changeMark")
        self.change = page.locator(".jp-Agent-change")
        self.bar = page.get_by_role("group", name="Review", exact=True)
        toasts = page.locator(".Toastify__toast:not([class*=slide-exit])")
        self.toast = toasts.filter(has_text="The agent is waiting")
        self.follow = page.locator(".jp-Agent-followButton jp-button")

    def proposes(self, index, text):
        """Wait for a proposal in the cell with this index."""
        expect(self.lab.cell(index).locator(self.proposal)).to_contain_text(text)
        return self

    def reviews(self, index, kind):
        expect(self.lab.cell(index).locator(self.change)).to_contain_text(f"agent {kind} this cell")
        expect(self.change).to_be_in_viewport()
        return self

    def click(self, area, name):
        area.get_by_role("button", name=name, exact=True).click()

    def press(self, key):
        self.lab.page.keyboard.press(f"Alt+Shift+{key}")

    def answer(self, key):
        """Press until it counts, which is once the request has been on screen for a moment."""
        request = self.lab.page.locator(".jp-Notebook .jp-Agent-request").first
        id = request.get_attribute("data-request")

        def answered():
            self.press(key)
            self.lab.page.wait_for_timeout(150)
            return self.lab.server.api("GET", f"approvals/{id}")["status"] != "pending"

        self.lab.until(answered)

    def check(self):
        assert_accessible(self.lab.page, OURS)
