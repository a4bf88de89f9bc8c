import copy
import json
import re
import tracemalloc

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jupyter_agent.notebooks.outputs import MOST_BYTES, Outputs

from . import faults
from .kernel import bare_kernel

ERROR = {"ename": "ValueError", "evalue": "late", "traceback": ["ValueError: late"]}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with bare_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        kernel.run("import sys, ipywidgets; from IPython.display import clear_output")
        yield kernel


def display(text, display_id=None, kind="text/plain"):
    return {"data": {kind: text}, "metadata": {}, "transient": {"display_id": display_id}}


def texts(outputs):
    return [o.get("text") or o.get("ename") or o["data"]["text/plain"] for o in outputs]


def test_adjacent_prints_to_one_stream_merge(kernel):
    outputs = kernel.run(
        "for s in 'out', 'out', 'err': print(s, file=getattr(sys, 'std' + s), flush=True)\n7"
    )
    assert texts(outputs.snapshot()) == ["out\nout\n", "err\n", "7"]


def test_a_progress_bar_keeps_only_its_last_state(kernel):
    outputs = kernel.run("from tqdm import tqdm\nfor _ in tqdm(range(50), mininterval=0): pass")
    [bar] = texts(outputs.snapshot())
    assert bar.startswith("100%") and "50/50" in bar
    assert bar.count("%") == 1 and "\r" not in bar


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("print(1); clear_output()", []),
        ("print(1); clear_output(wait=True)", ["1\n"]),
        ("print(1); clear_output(wait=True); print(2)", ["2\n"]),
        ("print(1); clear_output(wait=True); 1 / 0", ["ZeroDivisionError"]),
        ("h = display(1, display_id=True); print('x'); h.update(2)", ["2", "x\n"]),
        ("display(1, display_id='a'); display(2, display_id='a');", ["2", "2"]),
    ],
)
def test_clearing_and_updating_act_as_in_lab(kernel, code, left):
    assert texts(kernel.run(code).snapshot()) == left


def test_an_output_widget_neither_clears_nor_fills_the_cell(kernel):
    kernel.run("outer, inner = ipywidgets.Output(), ipywidgets.Output()")
    outputs = kernel.run(
        "print('before')\n"
        "with outer:\n"
        "    print('gone'); clear_output()\n"
        "    with inner: print('inner')\n"
        "    1 / 0\n"
        "print('after')"
    )
    assert texts(outputs.snapshot()) == ["before\nafter\n"]
    assert texts(outputs.captured()) == ["ZeroDivisionError", "inner\n"]


def test_a_widget_that_follows_another_request_takes_nothing():
    outputs = Outputs(request="ours")
    outputs.add("comm_msg", {"comm_id": "w", "data": {"state": {"msg_id": "theirs"}}})
    assert outputs.add("stream", {"name": "stdout", "text": "kept"})
    assert texts(outputs.snapshot()) == ["kept"]


def test_add_says_whether_anything_changed():
    outputs = Outputs()
    assert not outputs.add("status", {"execution_state": "busy"})
    assert not outputs.add("clear_output", {"wait": False})
    assert outputs.add("display_data", display("1", "a"))
    assert outputs.add("update_display_data", display("2", "a"))
    assert not outputs.add("update_display_data", display("2", "b"))
    assert not outputs.add("clear_output", {"wait": True})
    assert outputs.add("clear_output", {"wait": False})
    assert not outputs.add("update_display_data", display("3", "a")) and outputs.size == 0


def test_an_unchanged_output_keeps_its_identity():
    outputs = Outputs()
    outputs.add("stream", {"name": "stdout", "text": "a"})
    outputs.add("display_data", display("1", "a"))
    outputs.add("stream", {"name": "stdout", "text": "b"})
    first = outputs.snapshot()
    outputs.add("stream", {"name": "stdout", "text": "c"})
    same = [old is new for old, new in zip(first, outputs.snapshot(), strict=True)]
    assert same == [True, True, False]


@pytest.mark.parametrize("line", ["x" * 99 + "\n", "x" * 100])
def test_a_flood_of_prints_keeps_its_ends_in_bounded_memory(line):
    outputs = Outputs()
    tracemalloc.start()
    for text in ["first\n", *[line * 500] * 1000, "last\n"]:
        outputs.add("stream", {"name": "stdout", "text": text})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    [text] = texts(outputs.snapshot())
    head, cut, tail = re.split(r"\n\[… ([\d,]+) bytes cut.*\]\n", text)
    assert head.startswith("first\n") and tail.endswith("last\n")
    assert len(head) + int(cut.replace(",", "")) + len(tail) == 50_000_011
    assert 900_000 < len(text) < peak < 4_000_000


@pytest.mark.parametrize("display_id", [lambda n: None, str])
def test_a_flood_of_displays_keeps_its_ends_and_counts_the_rest(display_id):
    outputs = Outputs()
    for number in range(100_000):
        outputs.add("display_data", display(str(number), display_id(number)))
    kept = texts(outputs.snapshot())
    assert kept[:500] + kept[501:] == [str(n) for n in [*range(500), *range(99_500, 100_000)]]
    assert kept[500].startswith("[99,000 outputs of about")
    assert not outputs.add("update_display_data", display("gone", "50000"))


def test_the_error_outlives_a_flood_on_both_sides():
    outputs = Outputs()
    flood = [("display_data", display("x" * 100_000))] * 100
    for message in [*flood, ("error", ERROR), *flood]:
        outputs.add(*message)
    assert {"output_type": "error", **ERROR} in outputs.snapshot()
    assert outputs.size <= MOST_BYTES


def test_updates_cannot_grow_a_cell_past_its_limit():
    outputs = Outputs()
    for name in "abcdefghij":
        outputs.add("display_data", display("", name))
    for name in "abcdefghij":
        outputs.add("update_display_data", display("x" * 2_000_000, name, "text/html"))
    assert len(json.dumps(outputs.snapshot())) < MOST_BYTES


def test_a_large_figure_is_kept_whole(kernel):
    code = (
        "import numpy, plotly.express as px; x = numpy.arange(2e5); print('hi'); px.line(x=x, y=x)"
    )
    printed, *_, figure = kernel.run(code).snapshot()
    assert printed["text"] == "hi\n"
    [trace] = figure["data"]["application/vnd.plotly.v1+json"]["data"]
    assert len(trace["x"]["bdata"]) == len(trace["y"]["bdata"]) == 2_133_336


def test_a_form_that_is_too_large_is_named_and_the_others_stay():
    outputs = Outputs()
    data = {"text/html": "x" * 7_000_000, "text/plain": "a map", "image/png": "AAAA"}
    outputs.add("display_data", {"data": data})
    assert outputs.snapshot()[0]["data"] == {
        "text/plain": "[text/html of 7,000,000 bytes not kept: a cell keeps 6 MB]\na map",
        "image/png": "AAAA",
    }


def test_a_huge_error_keeps_its_last_line():
    outputs = Outputs()
    outputs.add("error", ERROR | {"traceback": ["frame " * 1000] * 5000 + ERROR["traceback"]})
    assert outputs.snapshot()[0]["traceback"][-1] == "ValueError: late"
    assert outputs.size < 300_000


kinds = st.sampled_from([*faults.KINDS, "update_display_data", "clear_output", "comm_msg"])


@given(st.lists(st.tuples(kinds, faults.contents), max_size=6))
def test_any_messages_give_valid_outputs_that_never_change(messages):
    given_messages = copy.deepcopy(messages)
    outputs, seen = Outputs(), [([], [])]
    for message in messages:
        assert outputs.add(*message) or outputs.snapshot() == seen[-1][0]
        seen.append((outputs.snapshot(), copy.deepcopy(outputs.snapshot())))
    assert messages == given_messages
    assert all(snapshot == as_it_was for snapshot, as_it_was in seen)
    for output in outputs.snapshot():
        nbformat.validate(output, "output", version=4, version_minor=5)
