"""A model provider on loopback, which follows a script and refuses what a real one would.

with LoopbackModel() as model:
    model.script(Call("add_cell", source="1 + 1"), "It is 2.")
    ...  # run an agent with model.env, or model.openai_env
    assert "2" in model.requests[1].result.text
"""

from .request import Request, ToolResult
from .script import Call, Fail, Reply
from .server import LoopbackModel

__all__ = ["Call", "Fail", "LoopbackModel", "Reply", "Request", "ToolResult"]
