"""Make docs/images/card.png by playing the tour in a real JupyterLab.

python -m scripts.screenshot

It needs the development set-up, a built extension and Chromium. The fonts are the machine's own.
"""

import io
import os
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from jupyter_agent.tour import copy_example
from tests.browser.card import Card
from tests.browser.lab import TIMEOUT_MS, Lab
from tests.server import Server

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / "docs" / "images" / "card.png"
VIEWPORT = {"width": 1160, "height": 930}
LARGEST = 250_000


def play(lab: Lab) -> None:
    """Go as far as the tour's third request, when the agent has mended its first cell."""
    lab.page.get_by_role("button", name="No", exact=True).click()  # to Jupyter's news
    lab.command("application:toggle-left-area")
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


def capture(chromium: str, folder: Path) -> bytes:
    shutil.copytree(ROOT / "labextension" / "build", folder / "labextensions" / "jupyter-agent")
    server = Server(folder, {"JUPYTER_PATH": str(folder)}, app="jupyterlab")
    tour = copy_example(server.root, recorded=True).relative_to(server.root)
    expect.set_options(timeout=TIMEOUT_MS)
    try:
        server.start()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=chromium, ignore_default_args=["--hide-scrollbars"]
            )
            page = browser.new_page(viewport=VIEWPORT, device_scale_factor=1.25)
            play(Lab(page, server).open(tour.as_posix()))
            return page.screenshot(animations="disabled")
    finally:
        server.stop()


def main() -> None:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not chromium:
        sys.exit("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    with tempfile.TemporaryDirectory() as folder:
        picture = Image.open(io.BytesIO(capture(chromium, Path(folder))))
    TARGET.parent.mkdir(exist_ok=True)
    picture.save(TARGET, optimize=True)
    size = TARGET.stat().st_size
    print(f"Wrote {TARGET.relative_to(ROOT)}, {size:,} bytes.")
    if size > LARGEST:
        sys.exit(f"That is over the {LARGEST:,} bytes that the README's first screen should load.")


if __name__ == "__main__":
    main()
