"""Cells and outputs with the schema faults that real files have."""

from hypothesis import strategies as st

texts = st.text("ab é€\n\r\b\x1b[<>|\ud800", max_size=30)
long_texts = st.builds(lambda text, times: text * times, texts, st.sampled_from([1, 1, 40, 900]))
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
multiline = long_texts | st.lists(texts, max_size=3) | junk


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


def few(items):
    return st.lists(items, max_size=3) | junk


plotly = some_of(
    data=few(some_of(type=junk, name=junk, x=some_of(dtype=junk, bdata=junk, shape=junk) | junk)),
    layout=some_of(title=junk, xaxis=junk, scene=junk) | junk,
)
vega = some_of(
    mark=st.just("bar") | junk,
    encoding=some_of(x=some_of(field=junk, scale=junk)) | junk,
    data=some_of(name=junk, values=junk),
    layer=junk,
    facet=junk,
)
bundles = some_of(
    **dict.fromkeys(["text/plain", "text/html", "image/png", "image/svg+xml"], multiline)
) | st.one_of(
    some_of(**{"application/vnd.plotly.v1+json": plotly | junk}),
    some_of(**{"application/vnd.vegalite.v6+json": vega | junk}),
    some_of(**{"application/json": junk, "text/markdown": multiline}),
)
contents = some_of(
    name=st.sampled_from(["stdout", "stderr"]) | junk,
    text=multiline,
    data=bundles | junk,
    metadata=junk,
    execution_count=junk,
    ename=junk,
    evalue=multiline,
    traceback=st.lists(long_texts, max_size=3) | junk,
    transient=some_of(display_id=st.sampled_from("ab") | junk),
)
KINDS = ["stream", "display_data", "execute_result", "error"]
outputs = st.builds(
    lambda content, kind: content | {"output_type": kind}, contents, st.sampled_from(KINDS) | junk
)
cells = st.lists(
    some_of(
        cell_type=st.sampled_from(["code", "markdown"]) | junk,
        source=multiline,
        execution_count=junk,
        outputs=few(outputs),
    ),
    max_size=4,
).map(lambda cells: [cell | {"id": f"c{number}"} for number, cell in enumerate(cells)])
