"""What holds for any Markdown."""

import html
import re
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_agent.channels.slack.mrkdwn import literal, to_messages

SIGNS = [
    *"*_~`<>&|[]()\\#-!@ \n\t字é😀\u202e\x00",
    *[
        "**",
        "~~",
        "```",
        "~~~",
        "\n\n",
        "\r\n",
        "    ",
        "> ",
        "- ",
        "1. ",
        "# ",
        "---",
        "\n|-|-|\n",
    ],
    *["<!channel>", "<!here|here>", "<@U1>", "<#C1>", "<!subteam^S1>", "@here", "&lt;!here&gt;"],
    *["&#60;", "&#10;", "&amp;", "here", "word ", "](", "![", "[a](https://x.test/?a&b)"],
    *["https://x.test/", "<https://x.test|a>", "[a](!channel)", "<mailto:a@b>", "javascript:a"],
]
pieces = st.sampled_from(SIGNS) | st.text(max_size=3)
repeated = st.builds(lambda a, b, times: (a + b) * times, pieces, pieces, st.integers(2, 80))
anything = st.lists(pieces | pieces | pieces | repeated, min_size=3, max_size=40).map("".join)
limits = st.integers(100, 400)

FENCED = re.compile(r"```\n(.*?)\n```", re.S)
LINK = re.compile(r"<(?:https?://|mailto:)[^<>|\s]+(?:\|[^<>\n]+)?>", re.I)


def check_is_safe(message: str) -> None:
    outside_links = LINK.sub(" ", re.sub(r"^>( |$)", "", message, flags=re.M))
    assert not re.search(r"[<>]|&(?!amp;|lt;|gt;)", outside_links)
    prose = FENCED.sub(" ", outside_links)
    assert "```" not in prose
    assert not re.search(r"(?<![A-Za-z0-9])@[A-Za-z]", re.sub(r"`[^`\n]+`", " ", prose))


@settings(max_examples=400)
@given(anything, limits, st.booleans())
def test_messages_fit_and_mention_nobody_and_break_no_fence_link_or_entity(text, limit, growing):
    for message in to_messages(text, limit=limit, growing=growing):
        assert message.strip()
        assert len(message.encode()) <= limit
        check_is_safe(message)
    check_is_safe(literal(text))


@settings(max_examples=150)
@given(st.lists(anything, min_size=1, max_size=3), st.sampled_from(["", "> ", "  "]), limits)
def test_code_arrives_intact(codes, margin, limit):
    # Markdown itself reads CR as a line break, and replaces NUL.
    codes = ["x" + re.sub("[\r\0\u200b~]", "", code) for code in codes]
    if margin:
        codes = [code.replace("\t", "") for code in codes]  # a margin takes its share of a tab
    fences = [f"~~~py\n{code}\n~~~".replace("\n", "\n" + margin) for code in codes]
    text = "".join(f"- **item**\n{margin}{fence}\n\n" for fence in fences)

    found = [code for message in to_messages(text, limit=limit) for code in FENCED.findall(message)]

    shown = [html.unescape(code).replace("``\u200b", "``") for code in found]
    # The only thing that a cut takes is the line break that it stands for.
    assert re.fullmatch("\n?".join(map(re.escape, shown)), "\n".join(codes))


@st.composite
def replies(draw) -> str:
    """Well-formed Markdown whose words are w0, w1 and so on."""
    numbers = count()
    forms = ["@", "@", "@.", "**@ @**", "*@*", "~~@~~", "`@ & @`", "[@ @](https://x.test/a)", "字@"]

    def line(most: int) -> str:
        return " ".join(draw(st.lists(st.sampled_from(forms), min_size=1, max_size=most)))

    blocks = [
        lambda: line(40),
        lambda: "## " + line(2),
        lambda: f"- {line(6)}\n  - {line(6)}\n- {line(6)}",
        lambda: "> " + line(20),
        lambda: "```py\n" + "@ < @\n" * draw(st.integers(1, 30)) + "```",
    ]
    text = "\n\n".join(make() for make in draw(st.lists(st.sampled_from(blocks), max_size=6)))
    return re.sub("@", lambda _: f"w{next(numbers)}", text)


@given(replies(), limits)
def test_every_word_arrives_once_and_in_order(reply, limit):
    sent = "\n".join(to_messages(reply, limit=limit))
    assert re.findall(r"w\d+", sent) == re.findall(r"w\d+", reply)


@settings(max_examples=25)
@given(replies(), limits, st.integers(0, 4))
def test_as_a_reply_grows_only_its_last_message_changes(reply, limit, first):
    final = to_messages(reply, limit=limit)
    for end in range(first, len(reply), 5):
        settled = to_messages(reply[:end], limit=limit, growing=True)[:-1]
        assert settled == final[: len(settled)]
