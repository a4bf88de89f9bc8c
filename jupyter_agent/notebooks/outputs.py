"""Collects one execution's IOPub messages into the outputs that JupyterLab would show."""

import json
import re
from collections import deque
from dataclasses import dataclass

from ..tools.clipping import clip, count, encodable, encode, shorten
from ..tools.transcript import Transcript
from .fields import Json, dict_of, text_of, traceback_of

MOST_BYTES = 6_000_000
MOST_OUTPUTS = 1000
HEAD_BYTES = 1_000_000
STREAM_END_BYTES = 500_000
ERROR_BYTES = 200_000
MOST_WIDGETS = 4
# Marks, in its metadata, the output that stands for those that were not kept.
GAP = "jupyter_agent_gap"

_SHOWN = ("stream", "display_data", "execute_result", "error")
_JSON_TYPE = re.compile(r"application/(.*\+)?json")
_RULE = f"a cell keeps {MOST_BYTES // 1_000_000} MB"


@dataclass
class _Bundle:
    """What a display shows. Outputs with one display id share it, so an update is one step."""

    data: Json
    metadata: Json
    size: int
    display_id: str | None = None
    uses: int = 0


class _Display:
    def __init__(self, fields: Json, bundle: _Bundle) -> None:
        self.bundle = bundle
        self._output = fields

    @property
    def size(self) -> int:
        return self.bundle.size

    def output(self) -> Json:
        if self._output.get("data") is not self.bundle.data:
            self._output = self._output | {
                "data": self.bundle.data,
                "metadata": self.bundle.metadata,
            }
        return self._output


class _Stream:
    def __init__(self, name: str) -> None:
        self.name = name
        self.written = 0
        self._transcript = Transcript(STREAM_END_BYTES)
        self._output: Json | None = None

    @property
    def size(self) -> int:
        return self._transcript.size

    def write(self, text: str) -> None:
        self._transcript.write(text)
        self.written += len(text)
        self._output = None

    def output(self) -> Json:
        if self._output is None:
            text = self._transcript.text()
            self._output = {"output_type": "stream", "name": self.name, "text": text}
        return self._output


class _Error:
    def __init__(self, content: Json) -> None:
        frames = [clip(frame, ERROR_BYTES // 4) for frame in traceback_of(content) if frame]
        if sum(map(len, frames)) > ERROR_BYTES:
            frames = [clip("\n".join(frames[:-1]), ERROR_BYTES // 2), frames[-1]]
        self._output: Json = {
            "output_type": "error",
            "ename": shorten(text_of(content.get("ename")), 1000),
            "evalue": clip(text_of(content.get("evalue")), ERROR_BYTES // 4),
            "traceback": frames,
        }
        self.size = len(json.dumps(self._output))

    def output(self) -> Json:
        return self._output


_Entry = _Display | _Stream | _Error


class _Area:
    """An output area. When it overflows, it loses outputs from just after its head."""

    def __init__(self) -> None:
        self.bundles: dict[str, _Bundle] = {}
        self._clear()

    def _clear(self) -> None:
        self.size = 0
        self.bundles.clear()
        self._head: list[_Entry] = []
        self._tail: deque[_Entry] = deque()
        self._lost = self._lost_bytes = 0
        self._gap: Json | None = None
        self._last_error: _Error | None = None
        self._rescued: _Error | None = None
        self._clear_next = False

    def clear(self, wait: bool) -> bool:
        changed = not wait and bool(self._head or self._tail)
        if wait:
            self._clear_next = True
        else:
            self._clear()
        return changed

    def show(self, kind: str, content: Json) -> bool:
        if kind == "stream" and not text_of(content.get("text")):
            return self._clear_next and self.clear(wait=False)
        if self._clear_next:
            self._clear()
        if kind == "stream":
            self._print(content)
        elif kind == "error":
            self._last_error = _Error(content)
            self._append(self._last_error)
        else:
            self._display(kind, content)
        self._trim()
        return True

    def update(self, content: Json) -> bool:
        bundle = self.bundles.get(_display_id(content) or "")
        if bundle:
            self._replace(bundle, content)
            self._trim()
        return bundle is not None

    def snapshot(self) -> list[Json]:
        middle = [self._rescued.output()] if self._rescued else []
        if self._lost:
            lost = f"{count(self._lost, 'output')} of about {self._lost_bytes:,} bytes"
            note = f"[{lost} not kept: {_RULE} and {MOST_OUTPUTS:,} outputs]"
            self._gap = self._gap or {
                "output_type": "display_data",
                "data": {"text/plain": note},
                "metadata": {GAP: True},
            }
            middle.insert(0, self._gap)
        return [e.output() for e in self._head] + middle + [e.output() for e in self._tail]

    def _print(self, content: Json) -> None:
        name = "stderr" if content.get("name") == "stderr" else "stdout"
        entries = self._tail or self._head
        stream = entries[-1] if entries else None
        if not isinstance(stream, _Stream) or stream.name != name:
            stream = _Stream(name)
            self._append(stream)
        self.size -= stream.size
        stream.write(text_of(content["text"]))
        self.size += stream.size

    def _display(self, kind: str, content: Json) -> None:
        fields: Json = {"output_type": kind}
        if kind == "execute_result":
            number = content.get("execution_count")
            fields["execution_count"] = number if type(number) is int and number >= 0 else None
        bundle = _Bundle({}, {}, 0, _display_id(content))
        if bundle.display_id:
            bundle = self.bundles.setdefault(bundle.display_id, bundle)
        self._replace(bundle, content)
        bundle.uses += 1
        self._append(_Display(fields, bundle))

    def _replace(self, bundle: _Bundle, content: Json) -> None:
        self.size -= bundle.size * bundle.uses
        bundle.data, bundle.metadata, bundle.size = _storable(content)
        self.size += bundle.size * bundle.uses

    def _append(self, entry: _Entry) -> None:
        self.size += entry.size
        early = self.size <= HEAD_BYTES and len(self._head) < MOST_OUTPUTS // 2
        (self._head if early and not self._tail else self._tail).append(entry)

    def _trim(self) -> None:
        while (held := len(self._head) + len(self._tail)) > 1 and (
            self.size > MOST_BYTES or held > MOST_OUTPUTS
        ):
            if len(self._tail) > 1:
                self._lose(self._tail.popleft())
            else:
                self._tail.appendleft(self._head.pop())

    def _lose(self, entry: _Entry) -> None:
        self.size -= entry.size
        lost: _Entry | None = entry
        if entry is self._last_error:
            # Plots are flushed after the traceback, and must not push it out.
            lost, self._rescued = self._rescued, self._last_error
        elif isinstance(entry, _Display):
            entry.bundle.uses -= 1
            if entry.bundle.display_id and not entry.bundle.uses:
                del self.bundles[entry.bundle.display_id]
        if lost:
            self._gap = None
            self._lost += 1
            self._lost_bytes += lost.written if isinstance(lost, _Stream) else lost.size


class Outputs:
    """The outputs of one execution. `request` is its `msg_id`, if known."""

    def __init__(self, request: str | None = None) -> None:
        self._request = request
        self._cell = _Area()
        self._widgets: dict[str, _Area] = {}
        self._capturing: list[str] = []

    @property
    def size(self) -> int:
        """Roughly the bytes of a snapshot."""
        return self._cell.size

    def add(self, msg_type: str, content: Json) -> bool:
        """Take any IOPub message of the execution, and say whether the snapshot changed."""
        if msg_type == "update_display_data":
            for widget in self._widgets.values():
                widget.update(content)
            return self._cell.update(content)
        if msg_type in ("comm_msg", "comm_close"):
            self._follow_capture(content, closed=msg_type == "comm_close")
        elif msg_type == "clear_output":
            return self._area().clear(bool(content.get("wait"))) and not self._capturing
        elif msg_type in _SHOWN:
            return self._area().show(msg_type, content) and not self._capturing
        return False

    def snapshot(self) -> list[Json]:
        """The cell's outputs. A dict never changes, and an unchanged output keeps its dict."""
        return self._cell.snapshot()

    def captured(self) -> list[Json]:
        """What Output widgets took. It is not the cell's, but a model should see an error in it."""
        return [output for widget in self._widgets.values() for output in widget.snapshot()]

    def by_widget(self) -> dict[str, list[Json]]:
        """The same, by the id of each widget's comm."""
        return {id: widget.snapshot() for id, widget in self._widgets.items()}

    def _area(self) -> _Area:
        if not self._capturing:
            return self._cell
        widget = self._capturing[-1]
        if widget not in self._widgets:
            if len(self._widgets) == MOST_WIDGETS:
                del self._widgets[next(iter(self._widgets))]
            self._widgets[widget] = _Area()
        return self._widgets[widget]

    def _follow_capture(self, content: Json, closed: bool) -> None:
        """An Output widget takes a request's outputs while its `msg_id` names that request."""
        widget = text_of(content.get("comm_id"))
        state = dict_of(dict_of(content.get("data")).get("state"))
        if closed or "msg_id" in state:
            self._capturing = [other for other in self._capturing if other != widget]
            if state.get("msg_id") and self._request in (None, state["msg_id"]):
                self._capturing.append(widget)


def _display_id(content: Json) -> str | None:
    return text_of(dict_of(content.get("transient")).get("display_id")) or None


def _storable(content: Json) -> tuple[Json, Json, int]:
    """A display's data and metadata, valid and within the cell's limit, and their size."""
    data: Json = {}
    sizes: dict[str, int] = {}
    for kind, value in dict_of(content.get("data")).items():
        if isinstance(value, str):
            data[kind] = value if value.isascii() else encodable(value)
            sizes[kind] = len(value) if value.isascii() else len(encode(value))
        else:
            dumped = json.dumps(value)
            is_json = _JSON_TYPE.fullmatch(kind)
            data[kind] = value if is_json else encodable(text_of(value)) or dumped
            sizes[kind] = len(dumped)
    if sizes.get("text/plain", 0) > 2 * STREAM_END_BYTES:
        data["text/plain"] = clip(data["text/plain"], 2 * STREAM_END_BYTES)
        sizes["text/plain"] = 2 * STREAM_END_BYTES
    metadata = dict_of(content.get("metadata"))
    overhead = 64 + (len(json.dumps(metadata)) if metadata else 0)
    if overhead > HEAD_BYTES:
        metadata, overhead = {}, 64
    total = overhead + sum(sizes.values())
    for kind in sorted(sizes.keys() - {"text/plain"}, key=sizes.__getitem__, reverse=True):
        if total > MOST_BYTES:
            note = f"[{shorten(kind, 80)} of {sizes[kind]:,} bytes not kept: {_RULE}]"
            data["text/plain"] = f"{note}\n{data.get('text/plain', '')}".rstrip()
            total += len(note) - sizes[kind]
            del data[kind]
    return data, metadata, total
