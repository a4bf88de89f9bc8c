import json
import re
import subprocess
import sys

import openapi_spec_validator
import pytest
import requests
import websocket
import yaml

from jupyter_agent import app

from ..loopback_model import Call
from ..server import TOKEN

ROUTES = [
    (method.upper(), re.sub(r"\(.*?\)", "{}", pattern).replace("\\", ""), handler)
    for name, module in vars(app).items()
    if name.endswith("_routes")
    for pattern, handler in module.ROUTES
    for method in ("get", "post", "put", "patch", "delete")
    if method in vars(handler)
]
READER = """
from jupyter_server.auth import Authorizer
class Reader(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return action == "read"
c.ServerApp.authorizer_class = Reader
"""


def socket(server, query="", token=TOKEN, **options):
    url = f"{server.url.replace('http', 'ws')}api/agent/ws?token={token}&{query}"
    return websocket.create_connection(url, timeout=60, **options)


def test_every_route_refuses_a_stranger(work):
    assert len(ROUTES) > 25
    with requests.Session() as stranger:
        stranger.trust_env = False
        stranger.cookies["_xsrf"] = stranger.headers["X-XSRFToken"] = "made-up"
        for method, route, _ in ROUTES:
            url = f"{work.server.url}api/agent/{route.replace('{}', 'x')}"
            assert stranger.request(method, url, json={}).status_code == 403, (method, route)
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        socket(work.server, token="wrong")


def test_a_reader_can_change_nothing(start_server, tmp_path):
    (config := tmp_path / "reader.py").write_text(READER)
    server = start_server(args=[f"--config={config}"])
    for method, route, _ in ROUTES:
        if method != "GET":
            assert server.request(method, route.replace("{}", "x"), {}).status_code == 403, route
    assert server.api("GET", "sessions") == {"sessions": []}


def test_the_openapi_file_is_valid_and_describes_just_the_routes(work):
    spec = yaml.safe_load(work.server.request("GET", "openapi.yml").text)
    openapi_spec_validator.validate(spec)
    described = {
        (method.upper(), re.sub(r"\{\w+\}", "{}", path[1:]))
        for path, item in spec["paths"].items()
        for method in item
        if method != "parameters"
    }
    assert described == {(method, route) for method, route, _ in ROUTES}

    work.model.script(Call("shell", command="true"))
    session = work.start(mode="ask")
    seen = {"Turn": session.send("go"), "Approval": session.next("approval.requested")["approval"]}
    for name, value in (seen | {"Session": session.state}).items():
        assert set(spec["components"]["schemas"][name]["properties"]) == set(value)


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[]", b"null", b'{"x": "\\ud800"}', b"[" * 99_999], ids=len
)
def test_a_malformed_body_gets_a_message_and_no_500(work, body):
    session = work.start("a")
    for method, route, _ in ROUTES:
        if method in ("POST", "PUT", "PATCH") and not route.endswith(
            ("interrupt", "}/prepare", "tour")
        ):
            route = route.replace("{}", work.path if "documents" in route else session.id)
            response = work.server.http.request(
                method, f"{work.server.url}api/agent/{route}", data=body
            )
            assert response.status_code == 400 and response.json()["message"], route


@pytest.mark.parametrize(
    "query", [{"after": "x"}, {"after": "9" * 30}, {"wait": "nan"}, {"wait": 601}]
)
def test_a_bad_query_names_its_parameter(work, query):
    response = work.server.request("GET", f"sessions/{work.start().id}/events", **query)
    assert response.status_code == 400 and next(iter(query)) in response.json()["message"]


def test_an_unknown_route_answers_in_json(work):
    response = work.server.request("POST", "sesions", {})
    assert response.status_code == 404 and "no such route" in response.json()["message"]


def test_a_long_poll_that_hears_nothing_answers_empty(work):
    route = f"sessions/{work.start().id}/events"
    after = work.server.api("GET", "status")["seq"]
    assert work.server.api("GET", route, after=after, wait=0.05) == {"events": [], "more": False}


def test_sse_and_the_websocket_resume_from_any_number(work):
    work.do(Call("read_notebook"))
    logged = work.server.api("GET", f"sessions/{work.session.id}/events")["events"]
    after, rest = logged[2]["seq"], logged[3:]
    url = f"{work.server.url}api/agent/events"
    with work.server.http.get(url, headers={"Last-Event-ID": str(after)}, stream=True) as stream:
        data = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith(b"data: "))
        page = socket(work.server, f"after={after}")
        assert json.loads(page.recv()) == {"type": "hello", "seq": logged[-1]["seq"]}
        assert [next(data) for _ in rest] == [json.loads(page.recv()) for _ in rest] == rest
        page.send("not json")
        work.session.send("/help")
        assert next(data)["type"] == json.loads(page.recv())["type"] == "turn.queued"
        page.close()


@pytest.mark.parametrize("module", ["jupyter_agent", "jupyter_agent.app"])
def test_starting_imports_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {"pydantic", "pydantic_ai", "anthropic", "openai", "claude_agent_sdk", "PIL", "rich"}
    assert module in loaded and not loaded & (heavy | {"anywidget", "IPython", "mcp"})
