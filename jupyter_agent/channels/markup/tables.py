"""A table, for services that have none."""

from collections.abc import Iterator, Sequence

from wcwidth import width

from .blocks import BOLD, Block, Code, Line, Span, embolden, flatten

MAX_COLUMNS = 60  # a thread's pane wraps a longer line, and then nothing lines up
_GUTTER = "  "
_MAX_KEY = 80

Row = Sequence[Sequence[Span]]


def lay_out(rows: Sequence[Row], aligns: Sequence[str]) -> list[Block]:
    """A padded block if that fits, or else a list of records. The first row is the header."""
    cells = [[" ".join(flatten(cell).split()) for cell in row] for row in rows]
    widths = [max(1, *map(width, column)) for column in zip(*cells, strict=True)]
    if sum(widths) + len(_GUTTER) * (len(widths) - 1) > MAX_COLUMNS:
        return list(_records(rows))
    cells.insert(1, ["-" * columns for columns in widths])
    lines = (_GUTTER.join(map(_padded, row, widths, aligns)).rstrip() for row in cells)
    return [Code("\n".join(lines))]


def _padded(text: str, columns: int, align: str) -> str:
    spare = columns - width(text)
    left = {"right": spare, "center": spare // 2}.get(align, 0)
    return " " * left + text + " " * (spare - left)


def _records(rows: Sequence[Row]) -> Iterator[Line]:
    keys: Sequence[Sequence[Span]] = [embolden(cell) for cell in rows[0]]
    short = [_shortened(key) for key in keys]
    for row in rows[1:] or [[[] for _ in keys]]:
        first = True
        for key, cell in zip(keys, row, strict=True):
            # The first record names every column, in full, even one that it leaves empty.
            if cell or (key and keys is not short):
                spans = (*key, Span(": "), *cell) if key and cell else (*key, *cell)
                yield Line(spans, "• " if first else "   ", gap=first)
                first = False
        keys = short


def _shortened(key: Sequence[Span]) -> Sequence[Span]:
    """A key is repeated for every row, so a long one would multiply."""
    if len(flatten(key)) <= _MAX_KEY:
        return key
    return [Span("".join(span.text for span in key)[:_MAX_KEY] + "…", BOLD)]
