"""A server's config file. It breaks what the file `broken` in the server's folder names just then.

So one server shows both that a defence holds, and that the test would notice if it did not.
"""

from pathlib import Path

from jupyter_agent.approvals.gate import Gate
from jupyter_agent.runtimes.claude import program
from jupyter_agent.runtimes.claude.own.gateway import Gateway
from jupyter_agent.sessions.turn import Turn

BROKEN = Path.cwd().parent / "broken"


def is_broken(part):
    return BROKEN.exists() and part in BROKEN.read_text().split()


def crash(part, owner, name):
    real = getattr(owner, name)

    def method(*arguments, **options):
        if is_broken(part):
            raise ZeroDivisionError(part)
        return real(*arguments, **options)

    setattr(owner, name, method)


def weaken(real_start=program.Program.__init__, real_attach=Gateway.attach):
    def start(self, *arguments):
        real_start(self, *arguments)
        command = self._command
        if is_broken("isolation"):
            command.remove("--setting-sources=")
            command.remove("--strict-mcp-config")
        if is_broken("ask-rule"):
            command[command.index("--settings") + 1] = "{}"
        if is_broken("allow-list"):
            command[:] = [f"{f},CronList" if f.startswith("--tools=") else f for f in command]
        if is_broken("mode"):
            command += ["--allowedTools=Bash"]

    def attach(self, options):
        real_attach(self, options)
        if is_broken("ask-hook"):
            del options.hooks["PreToolUse"]
        if is_broken("blocking"):
            options.hooks["PreToolUse"][0].on_failure = None

    def write_script(folder, secrets, real=program.write_script):
        script = real(folder, secrets)
        if is_broken("watcher"):
            script.write_text("true")
        return script

    program.Program.__init__, Gateway.attach, program.write_script = start, attach, write_script


crash("gate", Gate, "check")
crash("log", Turn, "_announce")
crash("callback", Gateway, "_permit")
crash("hook", Gateway, "_before")
weaken()
