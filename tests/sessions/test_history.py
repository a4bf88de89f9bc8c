from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jupyter_agent.sessions import history


@given(st.text("`~ a\n#"), st.text("`a \n"))
def test_no_text_escapes_its_code_block(text, language):
    (block,) = MarkdownIt().parse(history.fenced(text, language))
    assert block.type == "fence" and block.content.strip() == text.strip()


def test_a_seed_holds_the_latest_of_a_long_log_and_reads_no_further():
    def newest_first():
        for number in range(1000, 900, -1):
            yield {"type": "text", "turn": "old", "text": f"{number} " + "x" * 5000}
        raise AssertionError("read too far back")

    seed = history.recent(newest_first(), {"old"})
    assert len(seed) < 30_000 and seed.index("999 ") < seed.index("1000 ")
