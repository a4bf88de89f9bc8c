"""The end of a reply that is still being written, made fit to show."""

import re

# A line that is only the start of a rule, an item, a fence or a heading, or part of a table's row.
_BEGUN = re.compile(r"[\s>]*+(?:\|.*|[-=*_+#`~:|\s]*|\d{1,9}[.)]?\s*)")
_ROW = re.compile(r"^\|.*\Z", re.M)
_LINK = re.compile(
    r"(?:!?\[[^\[\]\n]{0,200}+(?:\](?:\((?:[^\s()]|\([^\s()]*+\)?)*+)?)?"
    r"|(?<!\]\()(?<![\[<`])https?://\S*+|<https?://[^\s>]*+)\Z"
)
_LINK_WINDOW = 2000
_MARK = re.compile(r"\\.|`+|\*+|~~")


def whole_lines(markdown: str) -> str:
    """Without a last line that cannot be told for what it is yet."""
    before, newline, last = markdown.rpartition("\n")
    return before + newline if _BEGUN.fullmatch(last) else markdown


def mended(paragraph: str) -> str:
    """Without half a link or a table's lone header, and with open styles and code closed."""
    text = _ROW.sub("", paragraph)
    if link := _LINK.search(text, max(0, len(text) - _LINK_WINDOW)):
        text = text[: link.start()]
    text = text.rstrip("*~`\\ \t\n")
    opened: list[str] = []
    for match in _MARK.finditer(text):
        mark = match[0]
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        if opened and opened[-1][0] == "`":
            if mark == opened[-1]:
                opened.pop()
        elif mark[0] == "`":
            opened.append(mark)
        elif opened and mark[0] == opened[-1][0] and before.strip():
            opened.pop()
        elif mark[0] != "\\" and after.strip() and not (before.isascii() and before.isalnum()):
            opened.append(mark)
    return text + "".join(reversed(opened))
