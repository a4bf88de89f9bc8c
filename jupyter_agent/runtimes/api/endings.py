"""Tells a chat stream that was cut from one that ended.

Some servers give no finish reason, and some send no `[DONE]`, so only the lack of both is a cut.
The SDK hides `[DONE]`, which is why the bytes are watched on their way to it.
"""

import re
from collections.abc import AsyncGenerator

import httpx2

# Inside a reply's text, quotes and line breaks are escaped, so no text can pass for either.
_ENDING = re.compile(rb'[\r\n]data: ?\[DONE\]|[^\\]"finish_reason" ?: ?"[^"]')
_OVERLAP = 32


async def require_an_ending(response: httpx2.Response) -> None:
    """A hook for a client's responses."""
    if not (response.is_success and response.request.url.path.endswith("/chat/completions")):
        return
    read = response.aiter_bytes

    async def watched(chunk_size: int | None = None) -> AsyncGenerator[bytes, None]:
        ended, tail = False, b"\n"
        async for chunk in read(chunk_size):
            if not ended:
                ended, tail = bool(_ENDING.search(tail + chunk)), (tail + chunk)[-_OVERLAP:]
            yield chunk
        if not ended:
            raise httpx2.RemoteProtocolError("The stream ended early.", request=response.request)

    response.aiter_bytes = watched  # type: ignore[method-assign]
