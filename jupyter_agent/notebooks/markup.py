"""HTML and SVG as compact text."""

import turbohtml

from ..tools.clipping import count

MOST_CHARACTERS = 6_000_000
MOST_COLUMNS = 200

_LAYOUT = turbohtml.PlainText(links="inline", images=True, default_image_alt="[image]")


def html_text(html: str) -> str:
    """The text that a page shows, with each table as rows of `| a | b |`."""
    page = turbohtml.parse(html[:MOST_CHARACTERS])
    page.remove("script, style, template, [hidden]")
    for link in page.select('a[href^="data:"]'):
        link.unwrap()
    for embedded in page.select("iframe, video, audio, canvas"):
        embedded.replace_with(turbohtml.Text(f"[{embedded.tag}]"))
    for table in [table for table in page.select("table") if table.select_one("table") is None]:
        block = turbohtml.Element("pre")
        block.append(turbohtml.Text("\n".join(_rows(table))))
        table.replace_with(block)
    # A table that holds another only lays out the page.
    for part in page.select("table, thead, tbody, tfoot, tr, th, td"):
        part.tag = "div"
    text = page.to_text(_LAYOUT).strip("\n").replace("\n\n", "\n")
    if len(html) > MOST_CHARACTERS:
        text += f"\n[{count(len(html) - MOST_CHARACTERS, 'more character')} of HTML not read]"
    return text


def svg_text(svg: str) -> str:
    """The words in a drawing. Matplotlib draws letters as paths, and keeps each in a comment."""
    page = turbohtml.parse(svg[:MOST_CHARACTERS])
    words = [label.text for label in page.select("text")] or [
        node.data
        for label in page.select('g[id^="text_"]')
        for node in label.children
        if isinstance(node, turbohtml.Comment)
    ]
    return ", ".join(filter(None, map(str.strip, words)))


def _rows(table: turbohtml.Element) -> list[str]:
    """A cell that spans is written once and then left blank, so the columns stay in line."""
    rows = [_words(caption) for caption in table.select("caption")]
    spanned_until: dict[int, int] = {}
    for number, row in enumerate(table.select("tr")):
        cells: list[str] = []
        for cell in row.select("th, td"):
            while spanned_until.get(len(cells), 0) > number:
                cells.append("")
            width, height = _span(cell, "colspan"), _span(cell, "rowspan")
            width = min(width, max(1, MOST_COLUMNS - len(cells)))
            if height > 1 and len(cells) < MOST_COLUMNS:
                columns = range(len(cells), len(cells) + width)
                spanned_until |= dict.fromkeys(columns, number + height)
            cells += [_words(cell).replace("|", "\\|")] + [""] * (width - 1)
        rows.append("|" + "".join(f" {cell} |" if cell else " |" for cell in cells))
    return rows


def _span(cell: turbohtml.Element, name: str) -> int:
    value = str(cell.attrs.get(name, ""))[:6]
    return max(1, int(value)) if value.isdecimal() else 1


def _words(element: turbohtml.Element) -> str:
    return " ".join(element.to_text(_LAYOUT).split())
