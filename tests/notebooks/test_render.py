import base64
import copy
import io
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from jupyter_agent.notebooks.render import render

from . import faults
from .kernel import bare_kernel

SETUP = """
import sys, altair as alt, ipywidgets, matplotlib.pyplot as plt, numpy as np, pandas as pd
import plotly.express as px, polars as pl
from IPython.display import HTML, JSON, SVG, Javascript, Latex, Markdown
df = pd.DataFrame({"unit_price": [31337.5, 2.0], "kind": ["a|b", "c"]})
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with bare_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        assert not render(kernel.run(SETUP).snapshot()).is_error
        yield lambda code, **limits: render(kernel.run(code).snapshot(), **limits)


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def display(data):
    return {"output_type": "display_data", "data": data, "metadata": {}}


def encoded(picture, kind="png", **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return base64.b64encode(buffer.getvalue()).decode()


def seen(picture, kind="png", **options):
    [image] = render([display({f"image/{kind}": encoded(picture, kind, **options)})]).images
    assert len(image.data) <= 400_000
    opened = Image.open(io.BytesIO(image.data))
    assert opened.get_format_mimetype() == image.media_type
    return opened.convert("RGB")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("x = 1", ""),
        ("print('\\x1b[31mred\\x1b[0m'); 1 + 1", "red\n2"),
        ("print('w', file=sys.stderr, flush=True); print('o')", "[stderr]\nw\n[stdout]\no"),
        ("df", "| | unit_price | kind |\n| 0 | 31337.5 | a\\|b |\n| 1 | 2.0 | c |"),
        (
            "df[1:].style.format(precision=2).set_caption('Sales').highlight_max()",
            "Sales\n| | unit_price | kind |\n| 1 | 2.00 | c |",
        ),
        ("pl.DataFrame({'n': [1, None]})", "shape: (2, 1)\n| n |\n| i64 |\n| 1 |\n| null |"),
        (
            "pd.DataFrame([[1, 2], [3, 4]], [['k', 'k'], ['p', 'q']], [['A', 'A'], ['x', 'y']])",
            "| | | A | |\n| | | x | y |\n| k | p | 1 | 2 |\n| | q | 3 | 4 |",
        ),
        ("HTML('<style>p{}</style><script>go()</script><h1>A</h1><p>b &amp; c')", "A\nb & c"),
        ("HTML('<img src=\"data:image/png;base64,AAAA\">')", "[image]"),
        ("Markdown('**bold**')", "**bold**"),
        ("Latex('$x^2$')", "$x^2$"),
        ("JSON({'é': [1]})", '{"é":[1]}'),
        ("ipywidgets.IntSlider(3)", "[interactive widget, as first shown: IntSlider(value=3)]"),
    ],
)
def test_output_arrives_as_compact_text(run, code, text):
    result = run(code)
    assert (result.text, result.is_error, result.images) == (text, False, ())


def test_a_traceback_is_clean_and_flagged(run):
    result = run("def f(): return {}['price']\nf()")
    assert result.is_error and "\x1b" not in result.text
    assert "----> 2 f()" in result.text and result.text.endswith("\nKeyError: 'price'")


@pytest.mark.parametrize("limit", [600, 8000])
def test_an_error_is_named_whatever_floods_around_it(run, limit):
    code = "print('x' * 50_000); plt.plot([1]); raise ValueError('bad price ' + 'y' * 50_000)"
    result = run(code, limit=limit)
    assert "ValueError: bad price" in result.text and len(result.text.encode()) <= limit


def test_an_error_with_no_traceback_is_still_named():
    error = {"output_type": "error", "ename": "ERROR", "evalue": "no such x", "traceback": []}
    assert render([error]).text == "ERROR: no such x"


def test_a_flood_cut_for_the_file_and_again_for_the_model_is_counted_in_full(run):
    lines = run("print('\\n'.join(map(str, range(1_000_000))))").text.splitlines()
    [marker] = [line for line in lines if not line.isdigit()]
    assert (lines[0], lines[-1]) == ("0", "999999")
    assert f" {1_000_000 - len(lines) + 1:,} lines" in marker


def test_outputs_that_the_file_lost_are_counted_for_the_model(run):
    result = run("for n in range(1100): display(n)", limit=1000)
    assert result.text.startswith("0\n1\n") and "\n1099\n[100 outputs of about" in result.text


def test_a_small_output_between_floods_is_kept():
    flood = stream("noise\n" * 10_000)
    assert "\nthe answer\n" in render([flood, display({"text/plain": "the answer"}), flood]).text


def test_a_progress_bar_saved_piece_by_piece_collapses():
    assert render([stream(f"\r{n}%") for n in range(101)]).text == "100%"


def test_plots_arrive_as_images_and_the_rest_are_counted(run):
    result = run("for n in range(3): plt.figure(figsize=(2, 2)); plt.plot([n])", images=2)
    assert [image.media_type for image in result.images] == ["image/png"] * 2
    assert "[image 2: " in result.text and result.text.endswith("[1 more image not shown]")


def test_an_svg_plot_is_said_to_be_one_with_its_text(run):
    code = "plt.title('Price'); plt.savefig('a.svg'); plt.close(); SVG('a.svg')"
    result = run(code)
    assert result.text.startswith("[SVG image") and result.text.endswith("Price]")
    assert not result.images


@pytest.mark.parametrize("wrap", ["{}", "HTML({}.to_html(include_plotlyjs='cdn'))"])
def test_a_plotly_chart_is_summarised_without_its_data(run, wrap):
    figure = "px.scatter(df, x='unit_price', y='unit_price', color='kind', title='T', log_y=True)"
    assert run(wrap.format(figure)).text.splitlines()[-4:] == [
        '[Plotly chart "T", 2 traces; data not shown]',
        'axes: x "unit_price", y "unit_price" (log)',
        '- scatter "a|b" (markers): 1 point',
        '- scatter "c" (markers): 1 point',
    ]


def test_packed_plotly_arrays_are_counted(run):
    assert run("px.line(y=np.arange(1001.0))").text.endswith(": 1,001 points")
    assert run("px.imshow(np.ones((3, 4)))").text.endswith(": 3x4 values")


@pytest.mark.parametrize("renderer", ["default", "mimetype"])
def test_an_altair_chart_is_summarised_without_its_data(run, renderer):
    result = run(
        f"alt.renderers.enable({renderer!r})\n"
        "bars = alt.Chart(df).mark_bar().encode(x='kind', y='mean(unit_price)')\n"
        "(bars + bars.mark_line()).properties(title='T')"
    )
    fields = "x=kind (nominal), y=mean(unit_price) (quantitative), 2 rows"
    assert result.text == f'[Vega chart "T"; data not shown]\n- bar: {fields}\n- line: {fields}'


def test_an_output_with_no_text_is_named(run):
    assert run("Javascript('go()')").text.startswith("[application/javascript output")


def test_tables_within_tables_cost_no_more_than_their_text():
    html = "<table><tr><td>side<td>" * 3000 + "<table><tr><td>a<td>b</table>"
    assert render([display({"text/html": html})], 100_000).text.count("side") == 3000
    html = "<table><tr><td>side<td><table><tr><td>a<td>b</table></table>"
    assert render([display({"text/html": html})]).text == "side\n| a | b |"


def test_our_card_reads_as_its_answer_or_as_nothing():
    card = {"application/vnd.jupyter-agent+json": {"card": "turn"}, "text/plain": "Agent"}
    assert render([display(card)]).text == ""
    assert render([display(card | {"text/markdown": "Size."})]).text == "Size."


def test_a_large_image_is_shrunk_to_the_providers_limits():
    noise = Image.frombytes("RGB", (2000, 1000), random.Random(0).randbytes(6_000_000))
    assert seen(noise).size == (1516, 758)
    assert seen(Image.new("RGB", (9000, 3))).size == (1568, 1)


@pytest.mark.parametrize(("ink", "ground"), [("black", 255), ("white", 0)])
def test_ink_on_a_clear_ground_stays_legible(ink, ground):
    picture = Image.new("RGBA", (20, 20))
    picture.paste(ink, (5, 2, 15, 4))
    picture.paste("navy", (2, 6, 18, 12))
    picture.paste("yellow", (2, 13, 18, 19))
    assert seen(picture).getpixel((0, 0)) == (ground,) * 3


def test_unusual_images_look_as_they_do_in_a_browser():
    assert seen(Image.new("I;16", (4, 4), 32896)).getpixel((0, 0)) == (128, 128, 128)
    turned = Image.Exif()
    turned[274] = 6
    assert seen(Image.new("RGB", (8, 4)), "jpeg", exif=turned).size == (4, 8)
    assert seen(Image.new("RGB", (4, 4), "red"), "gif").getpixel((0, 0)) == (255, 0, 0)


def test_image_data_may_be_wrapped_a_list_or_mislabelled():
    data = encoded(Image.new("RGB", (4, 4)), "jpeg")
    for stored in (f"{data[:40]}\n{data[40:]}\n", [data[:40] + "\n", data[40:]]):
        [image] = render([display({"image/png": stored})]).images
        assert (image.data, image.media_type) == (base64.b64decode(data), "image/jpeg")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: "A", "not base64"),
        (lambda: "AAAA", "damaged"),
        (lambda: encoded(Image.radial_gradient("L"))[:400], "damaged"),
        (lambda: encoded(Image.new("1", (8000, 8000))), "50 million pixels"),
        (lambda: encoded(Image.new("1", (14_000, 14_000))), "50 million pixels"),
    ],
)
def test_a_bad_image_is_not_sent(data, cause):
    result = render([display({"image/png": data()})])
    assert cause in result.text and not result.images and not result.is_error


def test_plain_output_imports_nothing_heavy():
    code = (
        "import sys; from jupyter_agent.notebooks import outline, outputs, render, variables\n"
        "from jupyter_agent.tools import files, shell\n"
        f"render.render([{stream('a')}, {display({'text/plain': '1'})}])\n"
        "print({'PIL', 'turbohtml', 'regex', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@given(st.lists(faults.outputs, max_size=5), st.integers(0, 3000))
def test_faulty_outputs_render_within_the_limit(outputs, limit):
    before = copy.deepcopy(outputs)
    result = render(outputs, limit)
    assert len(result.text.encode()) <= limit
    assert result.is_error == any(output["output_type"] == "error" for output in outputs)
    assert outputs == before
