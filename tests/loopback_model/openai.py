"""OpenAI's chat completions: what it refuses, what it caches, and how it answers."""

import json
import time

from .anthropic import MEDIA_TYPES, blocks, refuse_unless, text_of
from .request import ToolResult, picture
from .script import Fail, new_id

CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
STOPS = {"length": "length", "refusal": "content_filter"}


class OpenAI:
    image_roles = ("user",)

    def __init__(self):
        self._cached = []  # recent requests, each as its tools and then its messages

    def read(self, request, window):
        messages, tools = self._conversation(request.body)
        for tool in tools:
            request.offer(tool["name"], tool)
        self._check_order(messages)
        sizes = [len(json.dumps(tools)) // 4, *(self._read(each, request) for each in messages)]
        refuse_unless(len(request.images) <= 500, "Exceeded maximum number of images (500).")
        request.tokens = sum(sizes)
        if request.tokens > window:
            raise Fail(
                400,
                f"This model's maximum context length is {window} tokens. However, your messages "
                f"resulted in {request.tokens} tokens. Please reduce the length of the messages.",
                code="context_length_exceeded",
            )
        self._find_latest(request, messages)
        whole = [tools, *messages]
        read = max((len(old) for old in self._cached if whole[: len(old)] == old), default=0)
        self._cached = [*self._cached[-4:], whole]
        request.cache_read_tokens = sum(sizes[:read])

    def _conversation(self, body):
        return body["messages"], [tool["function"] for tool in body.get("tools", [])]

    def _read(self, message, request):
        """Check a message, note its text and images, and count its tokens."""
        refuse_unless(
            message.get("content") is not None or message.get("tool_calls"),
            "Invalid value for 'content': expected a string, got null.",
        )
        text = text_of(message.get("content"))
        if message["role"] in ("system", "developer"):
            request.system += text
        else:
            request.texts.append(text)
        pictures = self._pictures(message)
        refuse_unless(
            message["role"] in self.image_roles or not pictures,
            "Image URLs are only allowed for messages with role 'user'.",
        )
        request.images += [each.data for each in pictures]
        size = len(text) + len(str(message.get("tool_calls", "")))
        return 4 + size // 4 + sum(each.tokens for each in pictures)

    def _pictures(self, message):
        urls = [b["image_url"]["url"] for b in blocks(message.get("content")) if "image_url" in b]
        found = [picture(url.partition(";base64,")[2]) for url in urls]
        refuse_unless(
            all(each and each.media_type in MEDIA_TYPES for each in found),
            "You uploaded an unsupported image. Please make sure your image is valid.",
        )
        return found

    def _check_order(self, messages):
        asked = []
        for message in [*messages, {"role": "end"}]:
            if message["role"] == "tool":
                refuse_unless(
                    message["tool_call_id"] in asked,
                    "Invalid parameter: messages with role 'tool' must be a response to a "
                    "preceeding message with 'tool_calls'.",
                )
                asked.remove(message["tool_call_id"])
                continue
            refuse_unless(
                not asked,
                "An assistant message with 'tool_calls' must be followed by tool messages "
                "responding to each 'tool_call_id'. The following tool_call_ids did not have "
                f"response messages: {', '.join(asked)}",
            )
            asked = [call["id"] for call in message.get("tool_calls") or []]

    def _find_latest(self, request, messages):
        for message in messages:
            if message["role"] == "assistant":
                request.results = []
            elif message["role"] == "tool":
                request.results.append(self._result(message))
            elif message["role"] == "user":
                images = (each.data for each in self._pictures(message))
                request.hear(
                    b["text"] if "text" in b else next(images) for b in blocks(message["content"])
                )

    def _result(self, message):
        """This protocol has no error flag in a result, so clients use a convention."""
        text, images = text_of(message["content"]), [each.data for each in self._pictures(message)]
        failed = text.startswith('{"error":')
        if failed or (text.endswith('."]') and '"See file ' in text):
            text = json.loads(text)["error" if failed else 0]
        return ToolResult(text, images, failed, message["tool_call_id"])

    def error(self, fail):
        kind = "server_error" if fail.status >= 500 else "invalid_request_error"
        code = fail.code or CODES.get(fail.status)
        return {"error": {"message": fail.message, "type": kind, "param": None, "code": code}}

    def whole(self, request, reply):
        calls = [self._call(request, call, call.json) for call in reply.calls]
        message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
        choice = {"index": 0, "message": message, "finish_reason": self._stop(reply)}
        usage = self._usage(request, reply)
        return {**self._head(request, "chat.completion"), "choices": [choice], "usage": usage}

    def stream(self, request, reply):
        """The events up to the end of the text, and the rest."""
        head = self._head(request, "chat.completion.chunk")

        def chunk(finish=None, **delta):
            return data(
                {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
            )

        first = [chunk(role="assistant", content=""), *(chunk(content=p) for p in reply.pieces())]
        if reply.error:
            return first, [data({"error": {"message": "Overloaded", "type": reply.error}})]
        rest = []
        for index, call in enumerate(reply.calls):
            rest.append(chunk(tool_calls=[{"index": index, **self._call(request, call, "")}]))
            rest.append(chunk(tool_calls=[{"index": index, "function": {"arguments": call.json}}]))
        rest.append(chunk(None if "finish_reason" in reply.omit else self._stop(reply)))
        if request.body.get("stream_options", {}).get("include_usage"):
            rest.append(data({**head, "choices": [], "usage": self._usage(request, reply)}))
        return first, rest if "[DONE]" in reply.omit else [*rest, "data: [DONE]\n\n"]

    def _head(self, request, kind):
        model = request.body["model"]
        return {
            "id": new_id("chatcmpl"),
            "object": kind,
            "created": int(time.time()),
            "model": model,
        }

    def _call(self, request, call, arguments):
        function = {"name": request.offered.get(call.tool, call.tool), "arguments": arguments}
        return {"id": new_id("call"), "type": "function", "function": function}

    def _stop(self, reply):
        return STOPS[reply.stop] if reply.stop else "tool_calls" if reply.calls else "stop"

    def _usage(self, request, reply):
        tokens = reply.input_tokens or request.tokens
        return {
            "prompt_tokens": tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": tokens + reply.output_tokens,
            "prompt_tokens_details": {"cached_tokens": request.cache_read_tokens},
        }


def data(value):
    return f"data: {json.dumps(value)}\n\n"
