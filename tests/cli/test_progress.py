import io
import re
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from jupyter_agent.cli.progress import Progress, show_request
from jupyter_agent.cli.terminal import Flow, Output, inert, visible

ANY_TEXT = st.text(st.characters() | st.sampled_from("\x1b\x9b\r\n\t\u202e\u2066\u200b\ud800"))
CODE = st.lists(st.sampled_from(["a", "b", "- c", "", " d"]), min_size=2).map("\n".join)
REQUEST = {"title": "Edit", "path": None, "notebook": None, "caution": "", "plan": None}


@given(ANY_TEXT)
def test_prose_keeps_no_control_but_tab_and_newline(text):
    shown = inert(text)
    assert {c for c in shown if unicodedata.category(c) in ("Cc", "Cs")} <= {"\t", "\n"}
    assert not {unicodedata.bidirectional(c) for c in shown} & {"RLO", "LRO", "RLI", "LRI", "RLE"}


def test_prose_keeps_emoji_and_other_scripts_whole():
    text = "👩\u200d🔬 שלום نمی\u200cشد 価格"
    assert inert(text) == text


@given(st.lists(st.text("abc", min_size=1, max_size=19), max_size=30), st.integers(1, 9))
def test_on_a_terminal_lines_break_between_words(words, step):
    screen, text = io.StringIO(), " ".join(words)
    out = Output(screen)
    out.columns = 20
    flow = Flow(out)
    for start in range(0, len(text), step):
        flow.write(text[start : start + step])
    shown = screen.getvalue().replace("\b \b", "\b")
    while "\b" in shown:
        shown = re.sub("[^\b\n]\b", "", shown, count=1)
    assert shown.split() == words
    assert all(len(line) < 20 for line in shown.split("\n"))


def test_code_and_long_links_are_not_broken():
    screen, text = io.StringIO(), f"```\n{'x = 1; ' * 9}\n```\n{'link' * 20}\n"
    out = Output(screen)
    out.columns = 20
    Flow(out).write(text)
    assert screen.getvalue() == text


@given(ANY_TEXT)
def test_every_character_of_a_request_shows(text):
    shown = visible(text)
    assert shown.replace("\t", "").isprintable()
    assert len(shown) >= len(text)


@given(CODE, CODE)
def test_a_change_shows_all_of_the_old_text_and_all_of_the_new(before, code):
    code += "\nchanged"
    screen = io.StringIO()
    show_request(Output(screen), {**REQUEST, "code": code, "before": before})
    lines = [line.removeprefix("  │ ") for line in screen.getvalue().splitlines()[1:]]
    assert "\n".join(line[2:] for line in lines if line[0] != "-") == code
    assert "\n".join(line[2:] for line in lines if line[0] != "+") == before


@given(st.lists(st.text("ab \n\r", max_size=4)))
def test_words_read_the_same_however_they_are_split(pieces):
    def shown(pieces):
        screen = io.StringIO()
        progress = Progress(Output(screen), Output(screen))
        for piece in pieces:
            progress.show({"type": "text", "text": piece})
        progress.end_words()
        return screen.getvalue()

    assert shown(pieces) == shown(["".join(pieces)])
