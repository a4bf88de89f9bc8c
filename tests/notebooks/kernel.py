"""A bare IPython kernel, for tests that need the messages a real one sends."""

import contextlib
import os

from jupyter_client.manager import start_new_kernel

from jupyter_agent.notebooks import variables
from jupyter_agent.notebooks.outputs import Outputs


class BareKernel:
    def __init__(self, client):
        self._client = client

    def run(self, code):
        outputs = Outputs()
        self._client.execute_interactive(
            code, output_hook=lambda message: outputs.add(message["msg_type"], message["content"])
        )
        return outputs

    def inspect(self, name=None):
        asked = {"report": variables.expression(name)}
        reply = self._client.execute_interactive("", silent=True, user_expressions=asked)
        return variables.describe(reply["content"]["user_expressions"]["report"])


@contextlib.contextmanager
def bare_kernel(folder):
    inherited = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment = inherited | {"IPYTHONDIR": str(folder)}
    manager, client = start_new_kernel(cwd=str(folder), env=environment)
    try:
        yield BareKernel(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
