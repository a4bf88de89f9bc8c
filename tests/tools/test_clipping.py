import re

from hypothesis import given
from hypothesis import strategies as st

from jupyter_agent.tools.clipping import clip, fair_share, shorten
from jupyter_agent.tools.transcript import Transcript, readable

MARKER = re.compile(r"\n\[… ([\d,]+) bytes cut, ([\d,]+) lines …\]\n")
texts = st.builds(lambda text, times: text * times, st.text("ab\né€😀"), st.integers(1, 200))


def test_text_that_fits_is_untouched():
    assert clip("é" * 5, 10) == shorten("é" * 5, 10) == "é" * 5


def test_half_a_surrogate_pair_is_replaced():
    assert clip("a\udc80", 10) == "a?"


def test_a_cut_falls_between_lines_and_counts_them():
    lines = clip("\n".join(f"line {n}" for n in range(1000)), 300).splitlines()
    [marker] = [line for line in lines if not re.fullmatch(r"line \d+", line)]
    assert (lines[0], lines[-1]) == ("line 0", "line 999")
    assert marker.endswith(f" {1001 - len(lines)} lines …]")


@given(texts, st.integers(-5, 400))
def test_the_limit_always_holds(text, limit):
    assert len(clip(text, limit).encode()) <= max(limit, 0)
    assert len(shorten(text, limit).encode()) <= max(limit, 0)


@given(texts, st.integers(64, 400), st.booleans())
def test_what_is_kept_and_what_is_counted_add_up_even_after_two_cuts(text, limit, twice):
    clipped = clip(clip(text, 2000) if twice else text, limit)
    if clipped != text:
        head, cut, _, tail = MARKER.split(clipped)
        assert text.startswith(head) and text.endswith(tail)
        assert len((head + tail).encode()) + int(cut.replace(",", "")) == len(text.encode())


@given(st.lists(st.integers(0, 100)), st.integers(0, 300))
def test_a_fair_share_is_the_largest_that_fits(sizes, room):
    share = fair_share(sizes, room)
    assert sum(min(size, share) for size in sizes) <= room
    assert sum(sizes) <= room or sum(min(size, share + 1) for size in sizes) > room


def as_in_lab(printed):
    """The rules of Lab's output area, one character at a time."""
    done, line, cursor = "", [], 0
    for character in printed:
        if character == "\n":
            done, line, cursor = done + "".join(line) + "\n", [], 0
        elif character == "\r":
            cursor = 0
        elif character != "\b":
            line[cursor : cursor + 1] = character
            cursor += 1
        elif cursor:
            del line[cursor - 1 : cursor + 1]
            cursor -= 1
    return done + "".join(line)


@given(st.lists(st.text("abé\r\n\b")))
def test_a_transcript_collapses_as_lab_does_however_the_text_arrives(pieces):
    transcript = Transcript(keep=10_000)
    for piece in pieces:
        transcript.write(piece)
    assert transcript.text() == as_in_lab("".join(pieces))


def test_colours_cursor_moves_and_links_are_removed():
    text = "\x1b[38;5;9mred\x1b[0m\x1b(B \x1b[A\x1b]8;;file:a\x1b\\link\x1b]8;;\x07\x1b"
    assert readable(text) == "red link"
