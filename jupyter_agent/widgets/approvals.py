from pathlib import Path
from typing import Any

import anywidget
import traitlets


class Approvals(anywidget.AnyWidget):
    """The requests that wait for an answer, with their code and buttons.

    The page talks to the server itself, so the buttons work while the kernel is busy.
    """

    _esm = Path(__file__).with_name("approvals.js")

    session = traitlets.Unicode(
        None, allow_none=True, help="The id of the one session to show, or None for all."
    ).tag(sync=True)
    pending: "traitlets.List[dict[str, Any]]" = traitlets.List(
        read_only=True,
        help="The requests as the REST API gives them. An open tab keeps it current.",
    ).tag(sync=True)

    def __init__(self, session: str | None = None, **traits: Any) -> None:
        super().__init__(session=session, **traits)
