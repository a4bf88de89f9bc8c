"""Runs inside the user's kernel, on Python 3.8 or later, where our package may not be installed.

Inspecting asks for no approval, so it must not run the user's code. A value is known by
`type()`, since `isinstance` reads `__class__`, and only types known to be cheap are asked anything.
"""

from __future__ import annotations

import inspect
import json
import sys
import types
from itertools import islice
from typing import Any

LISTING_BYTES = 7000
ITEMS = 20
COLUMNS = 60
HEAD_COLUMNS = 20
VALUES_SCANNED = 1_000_000

SEQUENCES = ("builtins.list", "builtins.tuple", "builtins.set", "builtins.frozenset")
CONTAINERS = (*SEQUENCES, "collections.deque", "builtins.dict")
TEXTS = ("builtins.str", "builtins.bytes", "builtins.bytearray")
FRAMES = ("pandas.DataFrame", "polars.DataFrame")
SERIES = ("pandas.Series", "polars.Series")
ARRAYS = ("numpy.ndarray", "pandas.Index", "torch.Tensor", "xarray.DataArray")
SPARSE = ("scipy.spmatrix", "scipy.sparray")
SHAPED = (*FRAMES, *SERIES, *ARRAYS, *SPARSE, "pyarrow.Table")
NUMBERS = ("builtins.bool", "builtins.float", "builtins.complex", "builtins.NoneType")
NUMPY_NUMBERS = ("numpy.number", "numpy.bool", "numpy.bool_", "numpy.datetime64")
TIMES = ("datetime.date", "datetime.time", "datetime.timedelta", "pandas.NAType")
PRINTABLE = (*TIMES, "pandas.Period", "pandas.Interval", "decimal.Decimal", "pathlib.PurePath")
LIBRARIES = {name.partition(".")[0] for name in PRINTABLE}
LAZY = ("dask", "dask_expr", "pyspark", "ibis", "polars.LazyFrame", "builtins.generator")


class Report:
    """IPython sends back an expression's repr."""

    def __init__(self, name: str | None) -> None:
        shell = sys.modules["IPython"].get_ipython()
        self.failed = name is not None and name not in shell.user_ns
        if name is None:
            self.text = listing(shell.user_ns, shell.user_ns_hidden)
        elif self.failed:
            self.text = f"There is no variable named {name}."
        else:
            value = shell.user_ns[name]
            self.text = "\n".join([f"{name}: {summary(value)}", *(attempt(detail, value) or [])])

    def __repr__(self) -> str:
        return json.dumps({"text": self.text[:100_000], "failed": self.failed})


def own(kind: type, attribute: str) -> Any:
    """An attribute of a class, without asking its metaclass."""
    return vars(type)[attribute].__get__(kind)


def label(kind: type) -> str:
    module = own(kind, "__module__")
    package = module.partition(".")[0] if type(module) is str else ""
    return f"{package}.{own(kind, '__name__')}"


def base(value: Any, labels: tuple[str, ...]) -> Any:
    """The first of the value's classes that is among `labels`, if any."""
    return next((kind for kind in own(type(value), "__mro__") if label(kind) in labels), None)


def from_library(value: Any, labels: tuple[str, ...]) -> bool:
    """Whether it is one of these, and not a subclass from elsewhere with methods of its own."""
    kind = base(value, labels)
    package = label(type(value)).partition(".")[0]
    return kind is not None and package in (label(kind).partition(".")[0], "geopandas")


def type_name(value: Any) -> str:
    package, _, name = label(type(value)).partition(".")
    return name if package in ("builtins", "__main__", "") else f"{package}.{name}"


def attempt(function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception:
        return None  # One half-built object must not hide the others.


def listing(namespace: dict[str, Any], hidden: dict[str, Any]) -> str:
    imported, variables = [], []
    for name, value in list(namespace.items()):
        if type(name) is not str or name[:1] == "_" or (name in hidden and hidden[name] is value):
            continue
        if is_imported(value):
            imported.append(name)
        else:
            variables.append((name, value))
    # Tables and arrays come first, in case there is no room for all.
    variables.sort(key=lambda item: (callable(item[1]), not base(item[1], SHAPED)))
    lines, room = [], LISTING_BYTES
    for name, value in variables:
        line = f"{name[:100]}: {summary(value)}"
        room -= len(line.encode(errors="replace")) + 1
        if room < 0:
            break
        lines.append(line)
    lines += more(len(variables), len(lines), "variables")
    if imported:
        names = [name[:30] for name in imported[:30]] + more(len(imported), 30, "names")
        lines.append(f"also imported: {', '.join(names)}")
    return "\n".join(lines) or "No variables are defined."


def is_imported(value: Any) -> bool:
    if issubclass(type(value), type):
        return not label(value).startswith("__main__.")
    if type(value) is types.FunctionType:
        return value.__module__ != "__main__"
    return issubclass(type(value), (types.ModuleType, types.BuiltinFunctionType))


def more(total: int, shown: int, noun: str) -> list[str]:
    return [f"... {total - shown:,} more {noun}"] if total > shown else []


def summary(value: Any) -> str:
    """The type and size, and never the text of a string."""
    return type_name(value) + (attempt(extent, value) or "")


def extent(value: Any) -> str:
    if value is not None and (digits := number(value)):
        return f" = {digits}"
    if kind := base(value, CONTAINERS + TEXTS):
        return f", length {kind.__len__(value):,}"
    if is_lazy(value):
        return " (lazy, not computed)"
    kind = base(value, SHAPED)
    if kind is None:
        return ""
    if not from_library(value, SHAPED):
        return f" {tuple(inspect.getattr_static(kind, 'shape').__get__(value))}"
    words = f" {tuple(value.shape)}"
    if label(kind) in FRAMES:
        names = [brief(column, 1)[:40] for column in value.columns[:12]]
        return f"{words}, columns {', '.join(names + more(value.shape[1], 12, 'columns'))}"
    return words if label(kind) == "pyarrow.Table" else f"{words} {str(value.dtype)[:60]}"


def is_lazy(value: Any) -> bool:
    return label(type(value)) in LAZY or label(type(value)).partition(".")[0] in LAZY


def number(value: Any) -> str:
    if type(value) is int:
        return str(value) if value.bit_length() < 200 else f"<{value.bit_length():,} bits>"
    known = label(type(value)) in NUMBERS or from_library(value, NUMPY_NUMBERS)
    return str(value) if known else ""


def brief(value: Any, depth: int = 2, width: int = 80) -> str:
    """Like a short repr, but one that never calls an unknown `__repr__`."""
    if digits := number(value):
        return digits
    if kind := base(value, TEXTS):
        start = repr(kind.__getitem__(value, slice(width)))
        return start + ("..." if kind.__len__(value) > width else "")
    if type(value) is range or (
        base(value, PRINTABLE) and label(type(value)).partition(".")[0] in LIBRARIES
    ):
        return str(value)[:width]
    kind = base(value, CONTAINERS)
    if kind is None or not depth:
        return f"<{summary(value)}>"
    inner = ", ".join(items(value, kind, 5, depth - 1))
    return {list: "[%s]", tuple: "(%s)", dict: "{%s}"}.get(kind, kind.__name__ + "(%s)") % inner


def items(value: Any, kind: Any, most: int, depth: int) -> list[str]:
    if kind is dict:
        pairs = islice(dict.items(value), most)
        shown = [f"{brief(key, depth)}: {brief(item, depth)}"[:300] for key, item in pairs]
    else:
        shown = [brief(item, depth)[:300] for item in islice(kind.__iter__(value), most)]
    return shown + more(kind.__len__(value), most, "items")


def detail(value: Any) -> list[str]:
    if from_library(value, FRAMES + SERIES):
        frame = value.to_frame() if base(value, SERIES) else value
        return polars_frame(frame) if base(frame, ("polars.DataFrame",)) else pandas_frame(frame)
    if from_library(value, ("numpy.ndarray",)):
        return array(value)
    if from_library(value, ("pandas.Index",)):
        return [brief(list(value[:5]))]
    if kind := base(value, CONTAINERS):
        return items(value, kind, ITEMS, 2)
    if type(value) is types.FunctionType:
        return function(value)
    if issubclass(type(value), type):
        parents = ", ".join(own(parent, "__name__") for parent in own(value, "__bases__"))
        return [f"bases: {parents}", *members(own(value, "__dict__"))]
    if number(value) or is_lazy(value):
        return []
    text = brief(value, width=2000)
    return attributes(value) if text.startswith("<") else [text]


def pandas_frame(frame: Any) -> list[str]:
    rows, width = frame.shape
    part = frame.iloc[: VALUES_SCANNED // max(1, min(width, COLUMNS)), :COLUMNS]
    columns = list(zip(part.columns, part.dtypes, part.isna().sum()))  # noqa: B905
    head = [("index", *part.columns[:HEAD_COLUMNS])]
    head += part.iloc[:5, :HEAD_COLUMNS].itertuples(name=None)
    return [f"index: {summary(frame.index)}", *table(columns, head, len(part), rows, width)]


def polars_frame(frame: Any) -> list[str]:
    rows, width = frame.shape
    series = [frame.to_series(index) for index in range(min(width, COLUMNS))]
    columns = [(each.name, each.dtype, each.null_count()) for each in series]
    head = zip(*([each.name, *each.head(5)] for each in series[:HEAD_COLUMNS]))  # noqa: B905
    return table(columns, list(head), rows, rows, width)


def table(columns: list[Any], head: list[Any], scanned: int, rows: int, width: int) -> list[str]:
    sample = f" in the first {scanned:,} rows" if scanned < rows else ""
    lines = [f"columns (type, nulls{sample}):"]
    lines += [f"  {brief(name, 1)} {str(kind)[:60]} {nulls:,}" for name, kind, nulls in columns]
    lines += more(width, COLUMNS, "columns")
    lines.append(f"head, first {HEAD_COLUMNS} columns:" if width > HEAD_COLUMNS else "head:")
    return lines + ["  " + " | ".join(brief(item, 1, 30)[:60] for item in row) for row in head]


def array(value: Any) -> list[str]:
    numpy = sys.modules["numpy"]
    first = [brief(item, 1) for item in numpy.asarray(value).flat[:ITEMS]]
    if value.dtype.names and not value.dtype.hasobject:
        first = [brief(item.item()) for item in numpy.asarray(value).flat[:5]]
    lines = [f"{value.nbytes:,} bytes", f"first values: {', '.join(first)}"]
    if value.dtype.kind in "iuf" and value.size:
        part = numpy.ma.compressed(value.flat[:VALUES_SCANNED])
        finite = part[numpy.isfinite(part)]
        words = f"{part.size - finite.size:,} NaN or infinite"
        if finite.size:
            with numpy.errstate(all="ignore"):
                mean = finite.mean(dtype=float)
            words = f"min {finite.min()}, max {finite.max()}, mean {mean:.6g}, {words}"
        sample = f" (of the first {VALUES_SCANNED:,})" if value.size > VALUES_SCANNED else ""
        lines.append(words + sample)
    return lines


def function(value: Any) -> list[str]:
    if source := attempt(inspect.getsource, value.__code__):
        return [source[:4000].rstrip(), *more(len(source), 4000, "characters")]
    code = value.__code__
    arguments = ", ".join(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    return [f"def {value.__name__}({arguments})", brief(value.__doc__, width=1000)]


def attributes(value: Any) -> list[str]:
    """What the object holds. Its properties are named, and not read."""
    state: dict[str, Any] = {}
    for kind in reversed(own(type(value), "__mro__")):
        for name, slot in own(kind, "__dict__").items():
            is_field = type(slot) is types.MemberDescriptorType
            if name == "__dict__" and (is_field or type(slot) is types.GetSetDescriptorType):
                state.update(attempt(slot.__get__, value) or {})
            elif is_field:
                state[name] = attempt(slot.__get__, value)
    names = public(state)
    # As in the listing, a string is not given away: a client object holds its key.
    lines = [f".{name}: {summary(state[name])}" for name in names[: 2 * ITEMS]]
    lines += more(len(names), 2 * ITEMS, "attributes")
    return lines + members(own(type(value), "__dict__"))


def public(mapping: Any) -> list[str]:
    return [name for name in mapping if type(name) is str and not name.startswith("_")]


def members(mapping: Any) -> list[str]:
    names = public(mapping)
    listed = ", ".join(names[:COLUMNS] + more(len(names), COLUMNS, "members"))
    return [f"members: {listed}"] if names else []
