"""The checks that every call of the Web API passes, and the faults that a test has ordered."""

import collections
import json
import math
import time
from dataclasses import dataclass

from .limits import Refusal, require
from .methods import METHODS, per_minute

JSON_ARGUMENTS = {"blocks", "files", "metadata", "profile", "view"}
FLAGS = {"include_all_metadata", "inclusive", "link_names", "unfurl_links", "unfurl_media"}


@dataclass
class Call:
    method: str
    args: dict
    time: float
    outcome: str | int = "ok"  # or Slack's error, or an HTTP status, or "lost"


@dataclass
class Fault:
    how: str | int
    times: float
    retry_after: int = 1


class Status(Exception):
    def __init__(self, status, retry_after=None):
        self.status, self.retry_after = status, retry_after


def from_form(fields):
    def value(name, text):
        if name in JSON_ARGUMENTS:
            return json.loads(text)
        return text.lower() in ("1", "true") if name in FLAGS else text

    return {name: value(name, text) for name, text in fields.items()}


class Gate:
    def __init__(self, slack):
        self.slack = slack
        self.faults = collections.defaultdict(collections.deque)
        self._recent = collections.defaultdict(collections.deque)

    def fault(self, name):
        """Raise the next fault ordered for `name`. True means: act, then lose the reply."""
        if not self.faults[name]:
            return False
        fault = self.faults[name][0]
        fault.times -= 1
        if fault.times <= 0:
            self.faults[name].popleft()
        if isinstance(fault.how, int):
            raise Status(fault.how, fault.retry_after if fault.how == 429 else None)
        if fault.how != "lost":
            raise Refusal(fault.how)
        return True

    def scopes(self, token):
        kind = self.slack.tokens.get(token)
        return {"bot": self.slack.scopes, "user": self.slack.user_scopes}.get(kind, set())

    def admit(self, call, token, is_json):
        """The kind of the token, if the call may go ahead."""
        require(call.method in METHODS, "unknown_method", "no such method")
        method = METHODS[call.method]
        require(token, "not_authed", "no token")
        if token in self.slack.revoked:
            raise Refusal("token_revoked")
        if not (kind := self.slack.tokens.get(token)):
            raise Refusal("invalid_auth")
        if kind not in method.tokens.split():
            raise Refusal("not_allowed_token_type", f"a token of the kind {kind}")
        require(method.takes_json or not is_json, "invalid_arguments", "a body of JSON")
        missing = [name for name in method.required.split() if call.args.get(name) is None]
        require(not missing, "invalid_arguments", f"no {missing}")
        unknown = set(call.args) - {*method.required.split(), *method.optional.split()}
        require(not unknown, "invalid_arguments", f"the unknown arguments {unknown}")
        if method.scopes and not self.scopes(token) & set(method.scopes.split()):
            needed, provided = method.scopes.replace(" ", ","), ",".join(self.scopes(token))
            raise Refusal("missing_scope", needed=needed, provided=provided)
        if call.method == "chat.postMessage":
            self._count(f"posts in {call.args['channel']}", 1, 1)
        self._count(call.method, per_minute(call.method), 60)
        return kind

    def _count(self, name, most, seconds):
        recent, now = self._recent[name], time.monotonic() * self.slack.speed
        while recent and recent[0] <= now - seconds:
            recent.popleft()
        if len(recent) >= most:
            self.slack.violations.append(f"{name}: more than {most} in {seconds} s")
            raise Status(429, math.ceil(recent[0] + seconds - now))
        recent.append(now)
