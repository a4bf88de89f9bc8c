"""Which runtime a session gets when the user has named none."""

from ..loopback_model import Call

NO_KEY = {"ANTHROPIC_API_KEY": ""}


def test_a_provider_that_we_picked_is_named_and_asked_about_once(start_server, model):
    server = start_server(runtime=None)
    session = server.session(mode="auto")
    assert server.api("GET", "runtimes")["default"] == session.state["runtime"] == "api"
    session.send("go")
    request = session.decide("deny")
    assert request["kind"] == "provider" and "127.0.0.1" in request["caution"]
    assert session.next("turn.finished")["reason"] == "declined" and model.requests == []

    model.script("One.", "Two.", "Three.")
    other = server.session("other.ipynb")
    other.send("go")
    other.next("approval.requested")
    session.send("go")
    session.decide()
    assert [each.next("turn.finished")["status"] for each in (session, other)] == ["done"] * 2
    assert server.session("third.ipynb").run()["answer"] == "Three."


def test_a_named_model_is_the_users_own_choice(start_server, model):
    server = start_server(runtime=None, env={"JUPYTER_AGENT_MODEL": "anthropic:claude-haiku-4-5"})
    model.script("Hello.")
    assert server.session().run()["status"] == "done"
    assert model.requests[0].body["model"] == "claude-haiku-4-5"


def test_with_no_runtime_a_prompt_is_told_how_to_connect_one_and_of_the_tour(start_server, model):
    server = start_server(runtime=None, env=NO_KEY)
    session = server.session()
    finished = session.run("find what drives the price, and plot it")
    assert (finished["status"], finished["reason"]) == ("error", "no_runtime")
    assert "ANTHROPIC_API_KEY" in finished["error"] and "--tour" in finished["error"]
    assert session.state["runtime"] is None and not session.seen("text")
    assert server.api("GET", "runtimes")["default"] is None
    assert (server.root / server.api("POST", "tour")["notebook"]).exists()


def test_a_setting_that_does_not_parse_stops_sessions_and_loosens_nothing(start_server, model):
    server = start_server(args=["--AgentApp.mode=atuo"])
    refused = server.request("POST", "sessions", {})
    assert refused.status_code == 400 and "'atuo'" in refused.json()["message"]
    model.script(Call("shell", command="true"))
    session = server.session(mode="ask")
    session.send("go")
    assert session.next("approval.requested")["approval"]["tool"] == "shell"
