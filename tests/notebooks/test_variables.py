import ast
from importlib import resources

import pytest

from jupyter_agent.errors import AgentError
from jupyter_agent.notebooks.render import render
from jupyter_agent.notebooks.variables import describe, expression

from .kernel import bare_kernel

TRAPS = """
touched = []
def trap(*arguments): touched.append(arguments[1:]); raise RuntimeError
class Meta(type):
    __getattr__ = __repr__ = __eq__ = trap
    __hash__ = type.__hash__
class Proxy(metaclass=Meta):
    __getattribute__ = __repr__ = __str__ = __len__ = __iter__ = __eq__ = trap
    __class__ = shape = property(trap)
class Rows(list):
    __len__ = __iter__ = __repr__ = trap
class Grid(np.ndarray):
    shape = dtype = property(trap)
proxy, rows, grid = Proxy(), Rows([1]), np.zeros(2).view(Grid)
held = {"proxy": [proxy]}
frame = pd.DataFrame({"a": [type("Cell", (), {"__repr__": trap, "__str__": trap})()]})
lazy = pl.LazyFrame({"a": [1]}).map_batches(trap)
steps = (trap() for _ in range(3))
def function(default=proxy): pass
"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with bare_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        yield kernel


@pytest.fixture
def kernel(started):
    started.run("%reset -f")
    started.run("import numpy as np, pandas as pd, polars as pl")
    return started


def define(kernel, code):
    result = render(kernel.run(code).snapshot())
    assert not result.is_error, result.text
    return result.text


def test_the_listing_gives_types_and_shapes_and_no_strings(kernel):
    define(kernel, "key = 'sk-123'; n = 3; keys = [key]; df = pd.DataFrame({'a': [key]}); _x = 1")
    assert kernel.inspect().text.splitlines() == [
        "df: pandas.DataFrame (1, 1), columns 'a'",
        "key: str, length 6",
        "n: int = 3",
        "keys: list, length 1",
        "also imported: np, pd, pl",
    ]


def test_a_crowded_namespace_is_bounded_with_the_data_first(kernel):
    define(kernel, "globals().update({f'v{n}': n for n in range(20_000)}); a = np.ones((2, 3))")
    text = kernel.inspect().text
    assert text.startswith("a: numpy.ndarray (2, 3) float64") and "more variables" in text
    assert len(text.encode()) <= 8000


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("pd.DataFrame({'p': [1.5, None]})", ["  'p' float64 1", "  0 | 1.5"]),
        ("pl.DataFrame({'p': [1.5, None]})", ["  'p' Float64 1", "  1.5"]),
        ("pd.Series([1], name='s')", ["v: pandas.Series (1,) int64", "  's' int64 0"]),
        ("np.array([1, 3, np.nan])", ["min 1.0, max 3.0, mean 2, 1 NaN or infinite"]),
        ("np.ma.array([1, 9], mask=[0, 1])", ["min 1, max 1, mean 1, 0 NaN or infinite"]),
        ("np.array([(1, 'a')], dtype='i4,U1')", ["first values: (1, 'a')"]),
        ("{'a': [1, (2, 3)]}", ["v: dict, length 1", "'a': [1, (2, 3)]"]),
        ("[]; v.append(v)", ["[[<list, length 1>]]"]),
        ("'text'", ["'text'"]),
        ("pd.Timestamp('2020-01-02')", ["2020-01-02 00:00:00"]),
        ("lambda x: x + 1", ["v = lambda x: x + 1"]),
        (
            "__import__('types').SimpleNamespace(n=1, key='sk')",
            [".n: int = 1", ".key: str, length 2"],
        ),
        ("10 ** 10_000", ["v: int = <33,220 bits>"]),
        ("list(range(10 ** 6))", ["... 999,980 more items"]),
        ("np.broadcast_to(1, (10 ** 6, 10 ** 6))", ["v: numpy.ndarray (1000000, 1000000) int64"]),
        (
            "pd.DataFrame(np.zeros((20_000, 99)))",
            ["columns (type, nulls in the first 16,666 rows):"],
        ),
    ],
)
def test_one_variable_is_shown_in_detail(kernel, value, lines):
    define(kernel, f"v = {value}")
    result = kernel.inspect("v")
    assert set(lines) <= set(result.text.splitlines()), result.text
    assert len(result.text.encode()) <= 8000 and not result.is_error


def test_inspecting_runs_none_of_the_users_code(kernel):
    define(kernel, TRAPS + "touched.clear()")
    listing = kernel.inspect().text
    assert "lazy: polars.LazyFrame (lazy, not computed)" in listing
    assert "rows: Rows, length 1" in listing and "grid: Grid (2,)" in listing
    for name in ["proxy", "Proxy", "rows", "grid", "held", "frame", "lazy", "steps", "function"]:
        assert kernel.inspect(name).text.startswith(f"{name}: ")
    assert define(kernel, "touched") == "[]"


def test_inspecting_leaves_no_trace(kernel):
    state = "print(len(In), [name for name in globals() if name[:2] != '_i'], Out)"
    count, rest = define(kernel, state).split(" ", 1)
    kernel.inspect()
    kernel.inspect("np")
    assert define(kernel, state) == f"{int(count) + 1} {rest}"


def test_shadowed_builtins_and_unusual_names_do_no_harm(kernel):
    define(kernel, "exec = type = len = scope = get_ipython = 1; µ = 2")
    assert kernel.inspect("µ").text.endswith(": int = 2")
    define(kernel, "get_ipython = __import__('IPython').get_ipython")


def test_a_missing_variable_is_an_error(kernel):
    result = kernel.inspect("nope")
    assert (result.text, result.is_error) == ("There is no variable named nope.", True)


@pytest.mark.parametrize("name", ["", "df.head()", "a[0]", "a.b", "x\n", "')+f('", "class"])
def test_only_an_identifier_is_taken(name):
    with pytest.raises(AgentError, match="not a variable's name"):
        expression(name)


def test_a_kernel_that_cannot_answer_is_reported():
    failed = describe({"status": "error", "ename": "MemoryError", "evalue": "", "traceback": []})
    assert failed.is_error and failed.text.endswith("MemoryError")
    assert describe({}).is_error and "needs IPython" in describe({}).text


def test_the_probe_is_python_3_8():
    source = resources.files("jupyter_agent.notebooks").joinpath("probe.py").read_text("utf-8")
    assert ast.parse(source, feature_version=(3, 8)).body
