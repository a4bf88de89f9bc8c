import ast
import contextlib
import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jupyter_agent import magics


def test_options_and_the_prompt_are_read():
    prompt = magics.parse("\n%%agent --new --mode=plan --model 'a b'\r\n\r\nwhat's up?\r\nmore\n")
    assert prompt[::2] == ("what's up?\nmore", {"mode": "plan", "model": "a b"}) and prompt.new


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("%%agent\n  \n", "no prompt"),
        ("%%agent what's this?\nmore", "is not an option"),
        ("%%agent --mode\ngo", "needs a value"),
        ("%%agent --model --new\ngo", "needs a value"),
        ("%%agents\ngo", "first line"),
    ],
)
def test_a_mistake_is_named(source, cause):
    with pytest.raises(ValueError, match=cause):
        magics.parse(source)


@given(st.lists(st.text("ab%-'é", min_size=1), min_size=1), st.sampled_from([" ", "\n", "\r\n\t"]))
def test_spacing_does_not_change_a_prompts_hash_and_words_do(words, gap):
    hash = magics.parse("%%agent\n" + " ".join(words)).hash
    assert magics.parse(f" %%agent \r\n{gap.join(words)}{gap}").hash == hash
    assert magics.parse("%%agent\n" + " ".join([*words, "more"])).hash != hash


@given(st.text())
def test_any_source_parses_or_is_explained(text):
    with contextlib.suppress(ValueError):
        assert magics.parse(f"%%agent {text}").text.strip()


def test_the_file_is_python_3_8():
    assert ast.parse(inspect.getsource(magics), feature_version=(3, 8)).body
