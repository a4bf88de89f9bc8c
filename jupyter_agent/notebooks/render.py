"""A cell's outputs as a model reads them: bounded text, and plots as images."""

import base64
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..errors import AgentError
from ..tools.clipping import clip, count, fair_share, shorten, size
from ..tools.protocol import Image, Result
from ..tools.transcript import readable
from .bundles import bundle_text, picture_in
from .fields import Json, dict_of, dicts_of, text_of, traceback_of
from .outputs import GAP

# With less room than this for each output, it is better to keep the first and last ones whole.
_SMALLEST_SHARE = 400
_BANNER = re.compile(r"\A-{20,}\n(?:\S+ +Traceback \(most recent call last\)\n)?")


def render(outputs: Sequence[Json], limit: int = 8000, images: int = 4) -> Result:
    """At most `limit` bytes of text and `images` images. With no outputs, the text is empty."""
    gallery = _Gallery(images)
    parts: list[str] = []
    notes: list[str] = []
    error: tuple[int, Json] | None = None
    previous = None
    for output in merged(list(outputs)):
        text = output_text(output)
        stream = _stream_name(output)
        if output.get("output_type") == "error":
            error = len(parts), output
        elif GAP in dict_of(output.get("metadata")):
            notes.append(text)
            text = "[…]"
        elif stream == "stderr" and text.strip():
            text = f"[stderr]\n{text}"
        elif (picture := picture_in(dict_of(output.get("data")))) is not None:
            text = f"{gallery.add(picture)}\n{text}".strip()
        if text.strip():
            if previous == "stderr" and not text.startswith("["):
                text = f"[{'stdout' if stream else 'output'}]\n{text}"
            parts.append(text)
            previous = stream
    if gallery.left_out:
        notes.append(f"[{count(gallery.left_out, 'more image')} not shown]")
    footer = shorten("".join(f"\n{note}" for note in notes), limit // 4)
    text = _fit([part.rstrip("\n") for part in parts], error, limit - size(footer)) + footer
    return Result(text.lstrip("\n"), tuple(gallery.images), is_error=error is not None)


def merged(outputs: object) -> Iterator[Json]:
    """Each run of one stream as one output. Other programs save them piece by piece."""
    for name, run in groupby(dicts_of(outputs), _stream_name):
        if name:
            text = "".join(text_of(output.get("text")) for output in run)
            yield {"output_type": "stream", "name": name, "text": text}
        else:
            yield from run


def _stream_name(output: Json) -> str | None:
    if output.get("output_type") != "stream":
        return None
    return "stderr" if output.get("name") == "stderr" else "stdout"


def output_text(output: Json) -> str:
    """All the text of one output."""
    kind = output.get("output_type")
    if kind == "stream":
        return readable(text_of(output.get("text")))
    if kind == "error":
        return "\n".join(_traceback(output)).strip("\n")
    if kind in ("display_data", "execute_result") or "data" in output:
        return bundle_text(dict_of(output.get("data")))
    return f"[output of unknown type {shorten(str(kind), 40)}]"


def error_line(error: Json) -> str:
    words = (readable(text_of(error.get(key))).strip() for key in ("ename", "evalue"))
    return ": ".join(filter(None, words)) or "Error"


def _traceback(error: Json) -> tuple[str, str]:
    """The frames, and the ending that names the error."""
    text = readable("\n".join(traceback_of(error))).strip("\n")
    text = "\n" + _BANNER.sub("", text).replace("\n\n", "\n")
    name, _, message = error_line(error).partition(": ")
    for ending in (f"\n{name}: {message[:100]}", f"\n{name}"):
        if (start := text.rfind(ending)) >= 0:
            return text[1:start], text[start + 1 :]
    return text[1:], error_line(error)


def _fit(parts: list[str], error: tuple[int, Json] | None, limit: int) -> str:
    """Share the room between the outputs. The last error is served first."""
    sizes = [size(part) + 1 for part in parts]
    if sum(sizes) <= limit + 1:
        return clip("\n".join(parts), limit)
    index, traceback = len(parts), ""
    if error:
        index = error[0]
        room = max(limit // 2, limit - sum(sizes) + sizes.pop(index))
        frames, ending = _traceback(error[1])
        ending = clip(ending, max(room // 2, room - size(frames) - 1, min(room, 200)))
        traceback = f"{clip(frames, room - size(ending) - 1)}\n{ending}".lstrip("\n")
    before, after = parts[:index], parts[index + 1 :]
    room = limit - size(traceback)
    if fair_share(sizes, room) < _SMALLEST_SHARE:
        before, after = ["\n".join(before)], ["\n".join(after)]
    share = fair_share([size(part) + 1 for part in before + after if part], room) - 1
    fitted = [*(clip(p, share) for p in before), traceback, *(clip(p, share) for p in after)]
    return "\n".join(filter(None, fitted))


class _Gallery:
    def __init__(self, room: int) -> None:
        self.images: list[Image] = []
        self.left_out = 0
        self._room = room
        self._attempts = 2 * room  # A damaged image also takes time to decode.

    def add(self, encoded: str) -> str:
        """Take an image if there is room, and give the words that stand in its place."""
        if len(self.images) >= self._room or not self._attempts:
            self.left_out += 1
            return "[image]"
        from ..tools.images import prepare

        self._attempts -= 1
        try:
            image, words = prepare(base64.b64decode(encoded))
        except ValueError:
            return "[image not shown: its data is not base64]"
        except AgentError as fault:
            return f"[image not shown: {fault}]"
        self.images.append(image)
        return f"[image {len(self.images)}: {words}]"
