"""What each piece of Markdown becomes in Slack."""

import pytest

from jupyter_agent.channels.slack.mrkdwn import literal, to_messages


def one(markdown: str, *, growing: bool = False) -> str:
    (message,) = to_messages(markdown, growing=growing)
    return message


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("**a** __b__ *c* _d_ ~~e~~", "*a* *b* _c_ _d_ ~e~"),
        ("**a *b* c** and ***d***", "*a _b_ c* and *_d_*"),
        ("**run `f(*a)` now**", "*run `f(*a)` now*"),
        ("**one\ntwo**", "*one*\n*two*"),
        ("這是**粗體**文字", "這是\u200b*粗體*\u200b文字"),
        ("x**2 + y**2, a*b*c, snake_case_name, ~5 to ~10", None),
        ("__init__.py", "\xad_\xad_\xadinit\xad_\xad_\xad.py"),
        (r"\*not bold\*", "\xad*\xadnot bold\xad*\xad"),
        (r"\> no quote", "\u200b&gt; no quote"),
        (r"a \` and `b`", "a \u02cb and `b`"),
        ("a < b & <b>c</b> &amp;", "a &lt; b &amp; &lt;b&gt;c&lt;/b&gt; &amp;"),
        ("# One **two**\ntext\n\nThree\n===", "*One two*\ntext\n\n*Three*"),
        ("- a\n  - b\n    1. c\n       d\n- e", "• a\n    ◦ b\n        1. c\n            d\n• e"),
        ("7. a\n1. b\n\n- [ ] c\n- [x] d", "7. a\n8. b\n\n☐ c\n☑ d"),
        ("> a\n> - **b**\n\nc", "> a\n> • *b*\n\nc"),
        ("1. ```py\n   a\n   ```", "1.\n```\na\n```"),
        ("```python\nif a < b:\n\n\t**c**  \n```", "```\nif a &lt; b:\n\n\t**c**  \n```"),
        ("~~~md\n```\n~~~", "```\n``\u200b`\n```"),
        ("``a`b``", "```\na`b\n```"),
        ("\ufeff# a\r\n\r\n- b\r\n", "*a*\n\n• b"),
        ("half a pair \ud83d", "half a pair ?"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, expected):
    assert one(markdown) == (expected or markdown)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("[a > b](https://x.test/?a=1&b=|>)", "<https://x.test/?a=1&amp;b=%7C%3E|a &gt; b>"),
        ("[**docs**](https://x.test)", "*<https://x.test|docs>*"),
        ("(see https://x.test/a_(b)_c).", "(see <https://x.test/a_(b)_c>)."),
        ("<a@x.test>", "<mailto:a@x.test|a@x.test>"),
        ("[x.test](https://www.x.test/a)", "<https://www.x.test/a|x.test>"),
        ("[![badge](https://x.test/b.svg)](https://x.test)", "<https://x.test|badge>"),
        ("[bank.test](https://x.test)", "bank.test (<https://x.test>)"),
        ("[bank\u200b\u2024test](https://x.test)", "bank\u200b\u2024test (<https://x.test>)"),
        ("[x.test/good](https://x.test/bad)", "x.test/good (<https://x.test/bad>)"),
        ("[https://a.test](https://x.test)", "<https://a.test> (<https://x.test>)"),
        ("[#general](https://x.test)", "#general (<https://x.test>)"),
        ("[a](https://bank.test@x.test)", "a (`https://bank.test@x.test`)"),
        ("[a](javascript:b) [c](slack://open)", "a (`javascript:b`) c (`slack://open`)"),
        ("![plot](out/a.png) ![b](data:image/png;base64,AAAA)", "plot (`out/a.png`) b"),
        ("[a.csv](a.csv)", "`a.csv`"),
        ("[a][1]\n\n[1]: https://x.test", "[a][1]\n\n[1]: <https://x.test>"),
    ],
)
def test_a_link_leads_where_it_says_or_shows_its_address(markdown, expected):
    assert one(markdown) == expected


def test_nobody_is_mentioned():
    assert one("<!channel> <@U1> &lt;!here&gt; [a](!here) [b](@U1) @everyone a@b.test") == (
        "&lt;!channel&gt; &lt;@\u2060U1&gt; &lt;!here&gt; a (`!here`) b (`@U1`) @\u2060everyone "
        "a@b.test"
    )
    assert literal("*a* <!here>\n@here") == "\xad*\xada\xad*\xad &lt;!here&gt;\n@\u2060here"


def test_a_narrow_table_lines_up_by_display_width():
    assert one("| city | n |\n|---|--:|\n| 東京都 | 1 |\n| **e\u0301** | 200 |").split("\n") == [
        "```",
        "city      n",
        "------  ---",
        "東京都    1",
        "e\u0301       200",
        "```",
    ]


def test_a_table_past_sixty_columns_is_a_list_with_bold_keys():
    table = "| a | b |\n|-|-|\n| x | {} |\n| [y](https://x.test) | |"
    assert one("| a | b |\n|-|-|\n| x | " + "字" * 28 + "z |").startswith("```")
    assert one("| a | b |\n|-|-|\n| x | " + "字" * 29 + " |").startswith("• *a*")
    assert one(table.format("z" * 60)) == (
        f"• *a*: x\n   *b*: {'z' * 60}\n\n• *a*: <https://x.test|y>"
    )


def test_a_row_with_more_cells_than_the_header_loses_none():
    assert "`a|b`" in one("| op |\n|---|\n| `a|b` |")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("```\nIt is **done**.\n```\n", "It is *done*."),
        ("```\nAll 3 file(s) are saved.\n- a\n```", "All 3 file(s) are saved.\n• a"),
        ("```\nRun:\n```python\nf()\n```\n*ok*\n```", "Run:\n```\nf()\n```\n_ok_"),
        ("````\nRun:\n```\nf()\n```\n````", "Run:\n```\nf()\n```"),
        ("```\n# add\nx = a *b* c\n```", None),
        ("```\nname    n\na       1\n```", None),
        ("```\n**a**\n```\nand\n```\n**b**\n```", None),
        ("```text\n**a**\n```", "```\n**a**\n```"),
    ],
)
def test_a_reply_in_a_bare_fence_is_unwrapped_unless_it_is_code(markdown, expected):
    assert one(markdown) == (expected or markdown)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a **bo", "a *bo*"),
        ("a **bold*", "a *bold*"),
        ("a **b `c*", "a *b `c`*"),
        ("a **", "a"),
        ("2 * 3 and a*b", "2 * 3 and a*b"),
        ("see [the do", "see"),
        ("see [docs](https://x.te", "see"),
        ("see [docs](https://x.test)", "see <https://x.test|docs>"),
        ("see https://x.te", "see"),
        ("a\n-", "a"),
        ("a\n\n| b | c |\n|--", "a"),
        ("| b |\n|---|\n| 1 |\n| 2", "```\nb\n-\n1\n```"),
        ("```py\nx = `\n``", "```\nx = `\n```"),
    ],
)
def test_a_reply_looks_whole_while_it_is_written(written, shown):
    assert one(written, growing=True) == shown


def test_long_text_splits_at_good_places():
    sentence = "This sentence has forty-one characters. "
    assert to_messages(f"**{sentence * 3}x**", limit=100) == [
        f"*{(sentence * 2).strip()}*",
        f"*{sentence}x*",
    ]
    assert to_messages(f"{'a' * 150}\n# Next\n{'b' * 100}", limit=200) == [
        "a" * 150,
        "*Next*\n" + "b" * 100,
    ]
    link = "[two words](https://x.test/path)"
    assert to_messages("字" * 25 + link, limit=100)[1] == "<https://x.test/path|two words>"
    family = "👩\u200d👩\u200d👧"
    assert to_messages(family * 6, limit=100) == [family * 5, family]
    assert to_messages("```py\n" + "a & b\n" * 11 + "c", limit=100) == [
        "```\n" + "a &amp; b\n" * 9 + "```",
        "```\n" + "a &amp; b\n" * 2 + "c\n```",
    ]


def test_a_link_too_long_for_a_message_is_spelled_out():
    url = "https://x.test/" + "a" * 200
    assert "".join(to_messages(f"[b]({url})", limit=100)).replace("`", "") == f"b ({url})"


def test_nothing_is_dropped_however_deep_it_is_nested():
    assert one("> - " * 50 + "deep").endswith("deep")


def test_blank_text_gives_no_message_and_a_tiny_limit_is_refused():
    assert to_messages(" \n\n#\n```py\n```") == []
    with pytest.raises(ValueError, match="at least 100"):
        to_messages("a", limit=10)
