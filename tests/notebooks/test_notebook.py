"""Properties of patches, revisions and ids."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from jupyter_agent.notebooks.identity import Known, identify
from jupyter_agent.notebooks.notebook import Notebook
from jupyter_agent.notebooks.recovery import rebase
from jupyter_agent.notebooks.revisions import Revisions, patch_of

texts = st.sampled_from(["", "a", "b", "c"])
bodies = st.one_of(
    st.fixed_dictionaries(
        {
            "cell_type": st.just("code"),
            "source": texts,
            "execution_count": st.none() | st.integers(1, 2),
            "outputs": st.lists(texts, max_size=1),
        }
    ),
    st.fixed_dictionaries(
        {"cell_type": st.just("markdown"), "source": texts}, optional={"attachments": texts}
    ),
)
notebooks = st.builds(
    lambda cells, title: Notebook({id: {"id": id, **body} for id, body in cells}, {"t": title}, 5),
    st.lists(st.tuples(st.sampled_from("pqrst"), bodies), max_size=5),
    texts,
)


@given(notebooks, notebooks)
def test_a_patch_leads_from_one_notebook_to_the_other(one, other):
    assert one.apply(one.patch_to(other)).to_json() == other.to_json()


@given(st.lists(notebooks, min_size=1, max_size=6))
def test_a_tab_at_any_version_is_brought_up_to_date(history):
    revisions, versions = Revisions(["file"]), ["file"]
    for old, new in pairwise(history):
        revisions.advance(old.patch_to(new).parts)
        versions.append(revisions.version)
    for notebook, version in zip(history, versions, strict=True):
        change = patch_of(history[-1], revisions.since(version))
        assert notebook.apply(change).to_json() == history[-1].to_json()
    assert revisions.since("another:1") is None


@given(notebooks, notebooks, notebooks)
def test_a_rebase_keeps_each_sides_new_text_or_gives_up(base, ours, theirs):
    if merged := rebase(base, ours, theirs):
        for side in (ours, theirs):
            for id, cell in side.cells.items():
                if cell["source"] != base.cells.get(id, {}).get("source"):
                    assert merged.cells[id]["source"] == cell["source"]


stored = st.lists(
    st.fixed_dictionaries({"source": texts}, optional={"id": st.sampled_from(["x", "y", "", 7])})
)


@given(stored, stored, st.booleans())
def test_ids_are_unique_and_steady(first, second, has_ids):
    one = identify(first, "1", None, file_has_ids=has_ids)
    assert one == identify(first, "1", None, file_has_ids=has_ids)
    two = identify(second, "2", Known.of("1", one), file_has_ids=has_ids)
    assert two == identify(second, "2", Known.of("2", two), file_has_ids=has_ids)
    for cells in (one, two):
        assert len({cell["id"] for cell in cells}) == len(cells)


@given(st.lists(texts), st.integers(0, 9))
def test_a_cell_put_into_a_file_without_ids_leaves_the_others_theirs(sources, at):
    cells = [{"source": source} for source in sources]
    before = identify(cells, "1", None, file_has_ids=True)
    cells.insert(at, {"source": "new"})
    after = identify(cells, "2", Known.of("1", before), file_has_ids=True)
    assert [cell for cell in after if cell["source"] != "new"] == before
