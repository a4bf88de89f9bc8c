"""What a notebook must hold, judged from who wrote what and what they saw. It knows no merge.

Every edit writes a marker of its own, such as `m17`. A cell has a line for each writer and one
that they share, and its first marker names it. Two edits race if neither saw the other's marker.
"""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

WRITERS = ("one", "two", "agent")
SHARED = "all"


def markers(text):
    return re.findall(r"\bm\d+\b", text)


def new_source(name):
    return "\n".join([f"'{name}'", *(f"# {line}:" for line in (*WRITERS, SHARED))])


@dataclass
class Edit:
    writer: str
    marker: str
    saw: set[str]
    line: str = ""
    kind: str = "text"  # or "attach", "delete", or the cell's new type
    is_sure: bool = True  # an agent's is not, until its result reaches the model


@dataclass
class History:
    edits: list[Edit] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # of metadata

    def of(self, *kinds):
        return [edit for edit in self.edits if edit.kind in kinds]

    @property
    def writes(self):
        return [edit for edit in self.edits if edit.kind != "delete"]

    @property
    def conflicts(self):
        """The races after which docs/merging.md keeps two versions."""
        deletes = self.of("delete")
        found = []
        for one, other in itertools.combinations(self.writes, 2):
            kinds = {one.kind, other.kind}
            if one.marker not in other.saw and other.marker not in one.saw:
                # Each of two writers may save a cell from deletion, in a version of their own.
                revived = any(
                    delete.saw.isdisjoint([one.marker, other.marker]) for delete in deletes
                )
                if one.line == other.line or kinds == {"attach", "code"} or revived:
                    found.append((one, other))
        return found


class Ledger:
    def __init__(self):
        self.cells = defaultdict(History)
        self.keys = []  # of the notebook's metadata
        self._numbers = itertools.count(1)

    def marker(self):
        return f"m{next(self._numbers)}"

    def add(self, writer, name, **more):
        self.cells[name].edits.append(edit := Edit(writer, name, set(), **more))
        return edit

    def note(self, writer, marker, source, **more):
        """An edit of the cell that had this text, as the writer saw it."""
        saw = markers(source)
        self.cells[saw[0]].edits.append(edit := Edit(writer, marker, set(saw), **more))
        return edit

    def faults(self, notebook):
        versions = defaultdict(list)
        for cell in notebook.cells:
            versions[next(iter(markers(cell.source)), "no name")].append(cell)
        found = [f"nobody made {name}" for name in versions if name not in self.cells]
        found += [f"metadata {key} is lost" for key in self.keys if key not in notebook.metadata]
        for name, history in self.cells.items():
            if faults := list(_faults(history, versions[name])):
                shown = [*history.edits, *(cell.source for cell in versions[name])]
                found.append("\n    ".join([f"{name}: {faults}", *map(repr, shown)]))
        return found


def _faults(history, versions):
    deletes, conflicts = history.of("delete"), history.conflicts
    deleted = set().union(*(delete.saw for delete in deletes))
    counts = Counter(marker for cell in versions for marker in markers(cell.source))
    for edit in history.writes:
        if edit.is_sure and edit.marker not in deleted and not counts[edit.marker]:
            yield f"{edit.marker} is lost"
    if len(versions) > 1 + len(conflicts):
        yield "the cell is doubled"
    if any(len(set(found)) < len(found) for found in (markers(c.source) for c in versions)):
        yield "text is doubled"
    written = {edit.marker for edit in history.writes}
    if versions and not conflicts and any(d.is_sure and written <= d.saw for d in deletes):
        yield "the cell is back from deletion"
    if versions and not deletes:
        yield from _faults_beside_text(history, versions)


def _faults_beside_text(history, versions):
    for key in history.keys:
        if not any(key in cell.metadata for cell in versions):
            yield f"metadata {key} is lost"
    # Lab itself drops the attachments of a cell that becomes code.
    dropped = set().union(*(edit.saw for edit in history.of("code")))
    for name in {edit.marker for edit in history.of("attach")} - dropped:
        if not any(f"{name}.png" in cell.get("attachments", ()) for cell in versions):
            yield f"attachment {name} is lost"
    if retypes := history.of("code", "markdown"):
        last = retypes[-1]
        is_informed = all(earlier.marker in last.saw for earlier in retypes[:-1])
        if is_informed and last.kind not in [cell.cell_type for cell in versions]:
            yield f"the type of {last.marker} is lost"
