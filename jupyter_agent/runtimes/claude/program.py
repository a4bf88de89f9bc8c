"""The program's process, as the SDK's transport.

The SDK's own transport would hand the child our whole environment, and leave it running if the
server were killed.
"""

import asyncio
import contextlib
import json
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Mapping
from typing import Any

from claude_agent_sdk import ProcessError, Transport

from ...templates import fill
from ..protocol import Setup
from .copies import INSTRUCTIONS

SERVER = "jupyter"
LONGEST_LINE = 256 * 2**20  # the program echoes each result, images and all
STDERR_KEPT = 2000
EXIT_SECONDS = 3

FLAGS = (
    *("--input-format=stream-json", "--output-format=stream-json", "--verbose"),
    "--include-partial-messages",
    "--tools=",
    "--system-prompt-snapshot=off",  # or a resumed conversation would keep its old instructions
    # No hooks, plugins, memory files or MCP servers of the user's or of a project's.
    *("--setting-sources=", "--strict-mcp-config"),
    *("--mcp-config", json.dumps({"mcpServers": {SERVER: {"type": "sdk", "name": SERVER}}})),
    # Our gate asks, inside each call. Anything else is denied.
    *(f"--allowedTools=mcp__{SERVER}", "--permission-mode=dontAsk"),
)
VARIABLES = {
    "CLAUDECODE": "",  # set when the server itself was started from Claude Code
    "CLAUDE_AGENT_SDK_MCP_NO_PREFIX": "1",  # our tools keep the names that our prompts use
    "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_EAGER_FLUSH": "1",
    "CLAUDE_CODE_MAX_RETRIES": "3",
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    "ENABLE_TOOL_SEARCH": "false",
    # A call may wait days for a person or a cell. This limit, 24 days, cannot be turned off.
    "MCP_TOOL_TIMEOUT": str(2**31 - 1),
    "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0",
    "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT": "0",
    # Our tools bound their own results.
    "MAX_MCP_OUTPUT_TOKENS": "1000000",
}


class Program(Transport):
    def __init__(
        self,
        path: str,
        setup: Setup,
        model: str | None,
        resume: str | None,
        account: Mapping[str, str],
    ) -> None:
        self._setup, self._account = setup, account
        self._instructions = setup.folder / INSTRUCTIONS
        self._command = [path, *FLAGS, f"--system-prompt-file={self._instructions}"]
        self._command += [f"--model={model}"] if model else []
        self._command += [f"--resume={resume}", "--await-initialize"] if resume else []
        self._process: asyncio.subprocess.Process | None = None
        self._ending: asyncio.Task[None] | None = None
        self._stderr = b""

    async def connect(self) -> None:
        await asyncio.to_thread(self._write_instructions)
        self._process = await self._setup.children.start(
            *self._command,
            provider_keys=True,
            variables={**VARIABLES, **self._account},
            cwd=self._setup.folder,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=LONGEST_LINE,
        )
        self._ending = asyncio.create_task(self._see_out(self._process))

    async def write(self, data: str) -> None:
        assert self._process and self._process.stdin
        # A death is reported once, by the reader.
        with contextlib.suppress(ConnectionError):
            self._process.stdin.write(data.encode())
            await self._process.stdin.drain()

    async def read_messages(self) -> AsyncIterator[dict[str, Any]]:
        assert self._process and self._process.stdout and self._ending
        async for line in self._process.stdout:
            # A killed program leaves half a line.
            if line.startswith(b"{") and line.endswith(b"\n"):
                yield json.loads(line)
        await asyncio.shield(self._ending)
        raise ProcessError("Claude Code stopped", self._process.returncode)

    def is_ready(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def end_input(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    async def close(self) -> None:
        """Let the program save its conversation and leave, and kill it if it does not."""
        if self._ending:
            try:
                await self.end_input()
                await asyncio.wait([self._ending], timeout=EXIT_SECONDS)
            finally:
                self.kill()
            await asyncio.wait([self._ending], timeout=EXIT_SECONDS)

    def kill(self) -> None:
        if self._process and self._ending and not self._ending.done():
            self._setup.children.end(self._process)

    def obituary(self) -> str:
        """How the program ended, with its last words. Empty while it lives."""
        if self._process is None or (code := self._process.returncode) is None:
            return ""
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        return f"{how}: {self._stderr.decode(errors='replace').strip()}".removesuffix(": ")

    def _write_instructions(self) -> None:
        self._setup.folder.mkdir(parents=True, exist_ok=True)
        note = fill("runtimes/claude/note.md")
        self._instructions.write_text(f"{self._setup.instructions}\n\n{note}", encoding="utf-8")

    async def _see_out(self, process: asyncio.subprocess.Process) -> None:
        assert process.stderr
        try:
            while chunk := await process.stderr.read(65536):
                self._stderr = (self._stderr + chunk)[-STDERR_KEPT:]
            await process.wait()
        finally:
            self._setup.children.end(process)
