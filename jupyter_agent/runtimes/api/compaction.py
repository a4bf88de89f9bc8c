"""Replaces a conversation with its summary.

The model is sent a plain log rather than the messages, since a log can be cut to any size. So
this works even when the conversation no longer fits, as after a change to a smaller model.
"""

from collections.abc import Sequence

from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters

from ...templates import fill
from ..faults import Fault, Refusal
from ..protocol import Host
from .endpoint import Endpoint
from .history import CHARACTERS_PER_TOKEN, Item, items

LONGEST_STEP = 3000  # characters of one call or result; the notebook still holds the rest
SHORTEST_LOG = 2000


async def summarise(
    endpoint: Endpoint, messages: Sequence[ModelMessage], window: int, host: Host
) -> list[ModelMessage]:
    """An exchange that stands for `messages`."""
    log = "\n\n".join(_entry(part) for m in messages for part in m.parts if items(part))
    size = min(len(log), window * CHARACTERS_PER_TOKEN // 2)
    instructions = InstructionPart(content=fill("runtimes/api/summarise.md"))
    parameters = ModelRequestParameters(instruction_parts=[instructions])
    while True:
        request = ModelRequest([UserPromptPart(f"<log>\n{_shorten(log, size)}\n</log>")])
        try:
            response = await endpoint.ask([request], parameters, host, lambda _: None)
        except Refusal as refusal:
            size //= 2
            if refusal.fault is not Fault.TOO_LONG or size < SHORTEST_LOG:
                raise
            continue
        if not (summary := (response.text or "").strip()):
            raise Refusal(Fault.DECLINED, "Its summary of the conversation was empty.")
        return [
            ModelRequest([UserPromptPart("Summarise our conversation so far.")]),
            ModelResponse([TextPart(summary)]),
        ]


def resumption(prompt: Sequence[Item], results: ModelRequest, window: int) -> ModelRequest:
    """What follows a summary in mid-turn: the task word for word, and results not yet seen."""
    room = window * CHARACTERS_PER_TOKEN // 4 // len(results.parts)
    found: list[Item] = ["Go on with this request, from where the summary ends:", *prompt]
    for part in results.parts:
        if isinstance(part, ToolReturnPart):
            found.append(f"<latest_result>\n{_entry(part, room)}\n</latest_result>")
        found += [item for item in items(part) if not isinstance(item, str)]
    return ModelRequest([UserPromptPart(found)])


def _entry(part: ModelRequestPart | ModelResponsePart, room: int = LONGEST_STEP) -> str:
    text = "\n".join(item if isinstance(item, str) else "[image]" for item in items(part))
    if isinstance(part, ToolCallPart):
        return f"Agent called {part.tool_name}: {_shorten(text, room)}"
    if isinstance(part, ToolReturnPart):
        outcome = "returned" if part.outcome == "success" else "failed"
        return f"Tool {part.tool_name} {outcome}: {_shorten(text, room)}"
    return f"{'Agent' if isinstance(part, TextPart) else 'User'}: {text}"


def _shorten(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    head = size // 3
    return f"{text[:head]}\n[{len(text) - size} characters left out]\n{text[head - size :]}"
