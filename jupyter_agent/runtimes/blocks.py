"""Text as providers accept it."""


def encodable(text: str) -> str:
    """A lone surrogate, from an undecodable file name or half an emoji, cannot be sent or kept."""
    return text.encode(errors="replace").decode()


def text_blocks(*texts: str) -> list[str]:
    """A blank block is refused, and so is a message with none."""
    return [encodable(text) for text in texts if text.strip()] or ["(empty)"]
