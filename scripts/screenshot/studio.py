"""A browser, servers and a scripted model, and the way from a screen to a small PNG."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from tests.browser.lab import TIMEOUT_MS, Lab
from tests.browser.reuse import reset_settings
from tests.loopback_model import LoopbackModel
from tests.server import Server

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / "docs" / "images"
BUILD = ROOT / "labextension" / "build"
LARGEST = 250_000
GAP = 16


class Studio:
    def __init__(self, browser: Browser, stack: ExitStack) -> None:
        self._browser, self._stack = browser, stack
        self.model = stack.enter_context(LoopbackModel())

    def serve(
        self, env: dict[str, str] | None = None, app: str = "jupyterlab", args: Sequence[str] = ()
    ) -> Server:
        """A running server with no model, unless `env` has `self.model.env`."""
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        data = folder / "data"  # not above the root, whose files would then count as Jupyter's own
        shutil.copytree(BUILD, data / "labextensions" / "jupyter-agent")
        server = Server(folder, {"JUPYTER_PATH": str(data), **(env or {})}, args, app)
        reset_settings(server)
        self._stack.callback(server.stop)
        server.start()
        return server

    def open(self, server: Server, path: str, width: int = 1160, height: int = 930) -> Lab:
        """A tab on a notebook, without the file browser."""
        page = self._browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=1.25
        )
        lab = Lab(page, server)
        lab.open(path)
        if server.app == "jupyterlab":
            lab.command("application:toggle-left-area")
        return lab

    def take(self, subject: Page | Locator, **options: Any) -> Image.Image:
        return Image.open(io.BytesIO(subject.screenshot(animations="disabled", **options)))

    def save(self, name: str, *pictures: Image.Image) -> None:
        """Write `docs/images/NAME.png`, with the pictures side by side."""
        width = sum(picture.width + GAP for picture in pictures) - GAP
        sheet, left = Image.new("RGB", (width, max(p.height for p in pictures)), "#9e9e9e"), 0
        for picture in pictures:
            sheet.paste(picture, (left, 0))
            left += picture.width + GAP
        target = IMAGES / f"{name}.png"
        sheet.save(target, optimize=True)
        size = target.stat().st_size
        print(f"Wrote {target.relative_to(ROOT)}, {size:,} bytes.")
        if size > LARGEST:
            sys.exit(f"That is over the {LARGEST:,} bytes that a picture in the docs may have.")


@contextmanager
def open_studio() -> Iterator[Studio]:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not chromium:
        sys.exit("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright, ExitStack() as stack:
        browser = playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=["--hide-scrollbars"]
        )
        yield Studio(browser, stack)
