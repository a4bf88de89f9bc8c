"""Uploads and downloads."""

import io
from http import HTTPStatus

import aiohttp
from yarl import URL

from ...errors import TooLarge
from ..protocol import Attachment, Place, Rejected, Unreachable
from . import events
from .web_api import WebApi, reaching

_FILE_HOSTS = (URL("https://files.slack.com"), URL("https://files.slack-gov.com"))
_TIMEOUT = aiohttp.ClientTimeout(total=600, sock_connect=30, sock_read=60)


async def upload(api: WebApi, place: Place, name: str, data: bytes, title: str) -> None:
    """The SDK's own method makes the same three calls, but would not pace them."""
    if not data:
        raise Rejected(f"{name} is empty, and Slack takes no empty file.")
    slot = await api.call("files.getUploadURLExternal", filename=name, length=len(data))
    with reaching():
        sending = api.http.post(slot["upload_url"], data=io.BytesIO(data), timeout=_TIMEOUT)
        async with sending as response:
            _check(response, name)
    await api.call(
        "files.completeUploadExternal",
        files=[{"id": slot["file_id"], "title": title or name}],
        channel_id=place.chat,
        thread_ts=place.thread or None,
    )


async def download(api: WebApi, attachment: Attachment, limit: int) -> bytes:
    if attachment.source.isalnum():
        attachment = events.attachment(
            (await api.call("files.info", file=attachment.source))["file"]
        )
    name, url = attachment.name, URL(attachment.source)
    if not is_slacks(url, api.url):
        raise Rejected(f"{name} is not kept by Slack itself. Upload the file, not a link to it.")
    # aiohttp drops this header when it is redirected to another origin.
    headers = {"Authorization": f"Bearer {api.client.token}"}
    data = bytearray()
    with reaching():
        async with api.http.get(url, headers=headers, timeout=_TIMEOUT) as response:
            _check(response, name)
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > limit:
                    raise TooLarge(f"{name} is larger than {limit:,} bytes.")
    if response.content_type == "text/html" and len(data) != attachment.size:
        raise Rejected(f"Slack gave its login page for {name}. The app needs the scope files:read.")
    return bytes(data)


def is_slacks(url: URL, api_url: URL) -> bool:
    """Whether the token may go there. A linked file's address can be anybody's."""
    origin = (url.scheme, url.host, url.port)
    return any(origin == (own.scheme, own.host, own.port) for own in (*_FILE_HOSTS, api_url))


def _check(response: aiohttp.ClientResponse, name: str) -> None:
    if response.status != HTTPStatus.OK:
        passing = response.status >= 500 or response.status == HTTPStatus.TOO_MANY_REQUESTS
        problem = f"Slack's file host answered HTTP {response.status} for {name}."
        raise Unreachable(problem) if passing else Rejected(problem)
