import copy
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from jupyter_agent.errors import AgentError
from jupyter_agent.notebooks.outline import outline, search, show

from ..conftest import SHARED
from . import faults
from .test_render import display, encoded, stream

ERROR = {"output_type": "error", "ename": "KeyError", "evalue": "'price'", "traceback": []}
PLOT = display({"image/png": encoded(Image.new("RGB", (4, 4)))})


def code(name, source, *outputs, ran=None):
    fields = {"source": source, "outputs": list(outputs), "execution_count": ran}
    return {"id": name, "cell_type": "code", **fields}


def markdown(name, source):
    return {"id": name, "cell_type": "markdown", "source": source}


def long_notebook(length):
    return [
        code(f"c{n}", f"x = {n}\n" * 30) if n % 50 else markdown(f"c{n}", f"## Part {n // 50}")
        for n in range(length)
    ]


def test_a_small_notebook_is_outlined_with_whole_sources():
    cells = [markdown("a", ["# T\n", "text"]), code("b", "f()", PLOT, PLOT, ERROR, ran=3)]
    assert outline([*cells, code("c", "")]).splitlines()[:-1] == [
        "3 cells.",
        *["--- a markdown", "# T", "text"],
        *["--- b code [3] → ERROR KeyError: 'price', image x2", "f()"],
        "--- c code [not run]",
    ]


def test_one_huge_cell_does_not_crowd_out_the_others():
    text = outline([code("a", "x = 1\n" * 50_000 + "x"), code("b", "y = 2\n" * 300 + "last")])
    assert "[50,001 lines in all]" in text and "y = 2\nlast" in text
    assert 15_000 < len(text.encode()) <= 16_000


@pytest.mark.parametrize("length", [1000, 100_000])
def test_a_long_notebook_shows_its_start_its_errors_and_headings_to_the_end(length):
    cells = long_notebook(length)
    cells[777] = code("c777", "f()", ERROR)
    text = outline(cells)
    assert len(text.encode()) <= 16_000
    assert "--- c1 code" in text and "c777 ERROR KeyError" in text
    assert text.endswith(f"c{length - 50} ## Part {length // 50 - 1}")


def test_following_the_outline_reaches_every_cell_once():
    cells, seen, start = long_notebook(1000), [], "c0"
    while start:
        text = outline(cells, start=start)
        seen += re.findall(r"^--- (\w+)", text, re.MULTILINE)
        start = next(iter(re.findall(r'start="(\w+)"', text)), None)
    assert seen == [cell["id"] for cell in cells]


def test_cells_are_shown_with_outputs_and_an_old_error_is_no_failure():
    result, whole = show([code("a", "f()", stream("hi\n"), ERROR, PLOT, ran=1), markdown("b", "T")])
    assert result.text == (
        "--- a code [1]\nf()\n--- output\nhi\nKeyError: 'price'\n[image 1: 4x4]\n--- b markdown\nT"
    )
    assert (len(result.images), result.is_error, whole) == (1, False, {"a", "b"})


def test_a_read_holds_four_images_at_most():
    result, _ = show([code(f"c{n}", "", PLOT, PLOT, PLOT) for n in range(3)])
    assert len(result.images) == 4 and "[3 more images not shown]" in result.text


def test_outputs_give_way_to_sources():
    cells = [code(name, "x\n" * 2000, stream("noise\n" * 9000)) for name in "abc"]
    result, whole = show(cells)
    assert whole == set("abc") and result.text.count("bytes cut") == 3


def test_cells_that_do_not_fit_are_named():
    result, whole = show([code(name, "x\n" * 3500) for name in "abcd"])
    assert whole == {"a", "b"} and result.text.endswith("read next: c, d]")


@pytest.mark.parametrize("source", ["é = 1\n" * 9000, "€" * 30_000], ids=["lines", "one line"])
def test_paging_by_line_gives_the_whole_of_a_long_source(source):
    read, line, whole = "", 1, set()
    while not whole:
        result, whole = show([code("a", source)], line=line)
        assert len(result.text.encode()) <= 16_000
        page, _, more = result.text.partition("\n")[2].partition("\n[Go on")
        read += page
        line = more and int(re.search(r"line=(\d+)", more)[1])
    assert read == source


def test_search_finds_literal_text_in_any_case_in_sources_and_outputs():
    table = display({"text/html": "<table><tr><td>F(Price)</td><td>2</td></table>"})
    cells = [code("a", "x\nf(price) + f(price)"), code("b", "", table), code("c", "fprice", PLOT)]
    assert search(cells, "f(PRICE)").splitlines() == [
        "Found in 2 cells.",
        "a line 2: f(price) + f(price)",
        "b output line 1: | F(Price) | 2 |",
    ]
    assert search(cells, "iVBOR").startswith("No source or output")


def test_search_shows_the_match_in_a_long_line_and_a_line_that_show_takes():
    cell = code("a", "€" * 50_500 + "needle" + "y" * 50_000)
    line = re.search(r"a line (\d+): ….*needle", search([cell], "needle"))[1]
    assert "needle" in show([cell], line=int(line))[0].text


def test_search_counts_and_names_what_it_has_no_room_for():
    text = search(long_notebook(1000), "x = ")
    assert text.startswith("Found in 980 cells.") and "c1 has more matches" in text
    assert "No room for" in text and len(text.encode()) <= 16_000


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda cells: outline(cells, start="z"), "no cell z"),
        (lambda cells: show(cells, line=3), "only 2 lines"),
        (lambda cells: show(cells, line=0), "counts from 1"),
        (lambda cells: search(cells, ""), "some text"),
    ],
)
def test_bad_input_is_explained(read, cause):
    with pytest.raises(AgentError, match=cause):
        read([code("a", "1\n2")])


@given(faults.cells, st.integers(0, 4000))
def test_faulty_cells_read_within_the_limit(cells, limit):
    before = copy.deepcopy(cells)
    for text in (outline(cells, limit), show(cells, limit)[0].text, search(cells, "a", limit)):
        assert len(text.encode()) <= limit
    assert cells == before


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 900))), st.integers(0, 4000))
def test_a_cell_counts_as_read_only_if_its_end_was_shown(sizes, limit):
    cells = [
        code(f"c{n}", "é\n" * lines + f"end{n}.", stream("o\n" * printed))
        for n, (lines, printed) in enumerate(sizes)
    ]
    result, whole = show(cells, limit)
    assert whole == {f"c{n}" for n in re.findall(r"end(\d+)\.", result.text)}


@pytest.mark.shared
def test_nbformats_own_test_notebooks_can_be_read():
    files = sorted(SHARED.glob("data/notebooks/*.ipynb"))
    if not files:
        pytest.skip("The outside test files are not here.")
    for file in files:
        cells = json.loads(file.read_bytes()).get("cells", [])
        cells = [cell | {"id": f"c{number}"} for number, cell in enumerate(cells)]
        assert outline(cells).count("\n--- c") == len(cells)
        assert all(show([cell])[1] == {cell["id"]} for cell in cells)
        assert search(cells, "no such text").startswith("No source")
