"""The panel, as a person finds their way around it: by roles and words."""

from playwright.sync_api import expect

from .axe import assert_accessible

SELECTOR = "#jupyter-agent-panel"


class Panel:
    def __init__(self, lab):
        self.page = lab.page
        self.node = lab.page.locator(SELECTOR)
        self.title = self.node.locator(".jp-Agent-title")
        self.status = self.title.get_by_role("status")
        self.log = self.node.get_by_role("log")
        self.steps = self.node.locator(".jp-Agent-step")
        self.request = self.node.locator(".jp-Agent-request")
        self.input = self.node.get_by_role("textbox", name="Message to the agent")
        self.chips = self.node.locator(".jp-Agent-compose .jp-Agent-chipName")
        self.options = self.node.get_by_role("listbox").get_by_role("option")
        self.queue = self.node.get_by_role("list", name="Queued messages").get_by_role("listitem")
        self.search = self.node.get_by_role("searchbox")
        self.sessions = self.node.locator(".jp-Agent-session")

    def open(self):
        self.page.keyboard.press("ControlOrMeta+Shift+A")
        expect(self.node).to_be_visible()
        return self

    def button(self, name):
        return self.node.get_by_role("button", name=name, exact=True)

    def picker(self, name):
        return self.node.get_by_role("combobox", name=name, exact=True)

    def say(self, text):
        self.input.fill(text)
        self.input.press("Enter")
        expect(self.input).to_have_value("")

    def answer(self, code, button="Approve"):
        """Wait for the request that shows this text, and answer it."""
        expect(self.request).to_contain_text(code)
        self.request.get_by_role("button", name=button, exact=True).click()

    def shows(self, text, status=""):
        """An idle session has no word for its status."""
        expect(self.log).to_contain_text(text)
        expect(self.status).to_have_text(status)

    def is_accessible(self):
        assert_accessible(self.page, SELECTOR)
