"""Splitting serves any dialect, at a cost in step with the text."""

import pytest

from jupyter_agent.channels.markup.blocks import Block, Code, flatten
from jupyter_agent.channels.markup.parsing import parse
from jupyter_agent.channels.markup.splitting import split


class Plain:
    """A service with no markup, which counts characters."""

    def __init__(self) -> None:
        self.rendered = 0

    def render(self, block: Block) -> str:
        text = block.text if isinstance(block, Code) else block.lead + flatten(block.spans)
        self.rendered += len(text)
        return text

    def size(self, text: str) -> int:
        return len(text)


def test_a_dialect_has_its_own_markup_and_measure():
    assert split(parse("- **" + "字" * 150 + "**"), Plain(), 100) == ["• " + "字" * 98, "字" * 52]


@pytest.mark.parametrize(
    "make",
    [
        lambda n: "a" * n,
        lambda n: "**a** [b](https://x.test) " * (n // 25),
        lambda n: "```py\n" + "a\n" * (n // 2),
        lambda n: f"| {'key ' * (n // 8)}|\n|-|\n" + "| a |\n" * (n // 12),
    ],
    ids=["word", "spans", "code", "table"],
)
def test_four_times_the_text_takes_four_times_the_work(make):
    small, large = Plain(), Plain()
    split(parse(make(2000)), small, 200)
    split(parse(make(8000)), large, 200)
    assert large.rendered < 5 * small.rendered
