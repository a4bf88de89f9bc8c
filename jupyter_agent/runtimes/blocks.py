"""Text as providers accept it."""

from ..tools.clipping import encodable


def text_blocks(*texts: str) -> list[str]:
    """A blank block is refused, and so is a message with none."""
    return [encodable(text) for text in texts if text.strip()] or ["(empty)"]
