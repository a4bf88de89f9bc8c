"""The conversation's messages, mirrored in the transcript, and always fit to be sent.

Each record is one message, written as soon as it exists. A tool's result is a record of its own,
so a crash loses none that had finished.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from ...tools.protocol import Image, Result
from ..blocks import text_blocks
from ..protocol import ResumeFailed, Transcript

# Anthropic takes 32 MB in a request, and only small images when there are more than 20.
MOST_IMAGES = 20
MOST_IMAGE_BYTES = 16 * 2**20
IMAGE_TOKENS = 1600
CHARACTERS_PER_TOKEN = 3  # code and tables are denser than prose

UNKNOWN = "The turn ended during this call, so its outcome is unknown. Check before repeating it."
NOT_RUN = "Not run: the turn ended before this call."
UNFINISHED = "[This turn ended here, unfinished.]"
IMAGE_DROPPED = "[An image was left out here.]"

Item = str | BinaryContent


class History:
    def __init__(self, transcript: Transcript, records: Sequence[str]) -> None:
        """Parsing may take a while, so it can run in a thread: it does not touch `transcript`."""
        self._transcript = transcript
        ModelMessagesTypeAdapter.rebuild()  # or its first use would build it on the event loop
        try:
            loaded = [m for r in records for m in ModelMessagesTypeAdapter.validate_json(r)]
        except ValueError:
            raise ResumeFailed("The saved conversation cannot be read.") from None
        self._reset(loaded)

    def add_prompt(self, texts: Iterable[str], images: Iterable[Image] = ()) -> None:
        self._add(ModelRequest([UserPromptPart(content(texts, images))]))

    def add_response(self, response: ModelResponse) -> None:
        # Providers send blank text and empty replies, but refuse to be sent them.
        parts = [p for p in response.parts if not isinstance(p, TextPart) or p.content.strip()]
        if not any(isinstance(part, TextPart | ToolCallPart) for part in parts):
            parts = [TextPart("(no reply)")]
        self._add(replace(response, parts=parts))

    def add_result(self, call: ToolCallPart, result: Result) -> None:
        text, *images = content([result.text], result.images)
        part: ToolReturnPart = ToolReturnPart(call.tool_name, text, call.tool_call_id)
        after = []
        if result.is_error:
            part.outcome = "failed"
            # Anthropic refuses an image inside a failed result.
            if images:
                after = [UserPromptPart([f"Shown by call {call.tool_call_id}:", *images])]
        elif images:
            part.content = [text, *images]
        self._add(ModelRequest([part, *after]))

    def settle(self, said: str = "") -> None:
        """Close a turn that was cut short, after the text that it had `said`."""
        for index, call in enumerate(self._unanswered()):
            self.add_result(call, Result(NOT_RUN if index else UNKNOWN, is_error=True))
        if self.messages and isinstance(self.messages[-1], ModelRequest):
            self._add(ModelResponse([TextPart(f"{said}\n\n{UNFINISHED}".strip())]))

    def withdraw_prompt(self) -> None:
        """Forget the latest prompt, which nothing has answered."""
        self.rewrite(self.messages[:-1])

    def rewrite(self, messages: Sequence[ModelMessage]) -> None:
        self._transcript.replace([_record(message) for message in messages])
        self._reset(messages)

    def limit_images(self) -> None:
        """Make room for many more at once, as each change to the past empties the cache."""
        if len(self._images) > MOST_IMAGES or sum(self._images) > MOST_IMAGE_BYTES:
            newest = len(_image_sizes(self.messages[-1]))
            count = size = 0
            for each in reversed(self._images):
                share = 1 if count < newest else 2
                size += each
                if count >= MOST_IMAGES // share or size > MOST_IMAGE_BYTES // share:
                    break
                count += 1
            self.drop_images(keep=count)

    def drop_images(self, keep: int = 0) -> bool:
        """Drop the oldest images. False if there were none to drop."""
        left = dropped = len(self._images) - keep
        for part in (part for message in self.messages for part in message.parts):
            if isinstance(part, UserPromptPart | ToolReturnPart) and isinstance(part.content, list):
                for index, item in enumerate(part.content):
                    if left and isinstance(item, BinaryContent):
                        part.content[index] = IMAGE_DROPPED
                        left -= 1
        if dropped:
            self.rewrite(self.messages)
        return bool(dropped)

    def _unanswered(self) -> list[ToolCallPart]:
        answered: set[str] = set()
        for message in reversed(self.messages):
            if isinstance(message, ModelResponse):
                return [call for call in message.tool_calls if call.tool_call_id not in answered]
            answered.update(p.tool_call_id for p in message.parts if isinstance(p, ToolReturnPart))
        return []

    def _add(self, message: ModelMessage) -> None:
        self._transcript.append(_record(message))
        self._take(message)

    def _reset(self, messages: Sequence[ModelMessage]) -> None:
        self.messages: list[ModelMessage] = []
        self.tokens = 0  # the provider's last count, and an estimate of what came since
        self._images: list[int] = []
        for message in messages:
            self._take(message)

    def _take(self, message: ModelMessage) -> None:
        self._images += _image_sizes(message)
        if isinstance(message, ModelResponse) and message.usage.input_tokens:
            self.tokens = message.usage.total_tokens
        else:
            self.tokens += sum(_estimate(item) for part in message.parts for item in items(part))
        last = self.messages[-1] if self.messages else None
        if isinstance(message, ModelRequest) and isinstance(last, ModelRequest):
            # Every result must come straight after the calls, before anything else.
            parts = [*last.parts, *message.parts]
            parts.sort(key=lambda part: not isinstance(part, ToolReturnPart))
            self.messages[-1] = replace(last, parts=parts)
        else:
            self.messages.append(message)


def content(texts: Iterable[str], images: Iterable[Image] = ()) -> list[Item]:
    pictures = [BinaryContent(image.data, media_type=image.media_type) for image in images]
    return [*text_blocks(*texts), *pictures]


def items(part: ModelRequestPart | ModelResponsePart) -> list[Item]:
    """The text and images of a part. Thinking is left out."""
    if isinstance(part, ToolCallPart):
        return [part.args_as_json_str()]
    if not isinstance(part, UserPromptPart | ToolReturnPart | TextPart):
        return []
    found = part.content if isinstance(part.content, list) else [part.content]
    return [item for item in found if isinstance(item, Item)]


def _estimate(item: Item) -> int:
    return len(item) // CHARACTERS_PER_TOKEN if isinstance(item, str) else IMAGE_TOKENS


def _image_sizes(message: ModelMessage) -> list[int]:
    return [len(i.data) for part in message.parts for i in items(part) if not isinstance(i, str)]


def _record(message: ModelMessage) -> str:
    return ModelMessagesTypeAdapter.dump_json([message]).decode()
