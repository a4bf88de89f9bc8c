"""The verbs that list and answer requests."""

from argparse import Namespace

from ..client import Client
from .exits import Exit, Failure
from .progress import show_request
from .terminal import print_json, report, stderr, stdout, visible
from .verbs import Verbs, complete, find_session, read_text


def register(verbs: Verbs) -> None:
    parser = verbs.add("approvals", approvals)
    parser.add_argument("--session", metavar="SESSION", help="only this session's")

    parser = verbs.add("approve", approve)
    parser.add_argument("id", metavar="ID", help="the request's id, or a unique start of it")
    parser.add_argument(
        "--rest-of-turn", action="store_true", help="and what else this turn asks, bar cautions"
    )

    parser = verbs.add("deny", deny)
    parser.add_argument("id", metavar="ID", help="the request's id, or a unique start of it")
    parser.add_argument("--note", metavar="TEXT", help="for the agent; - reads standard input")


def approvals(args: Namespace) -> Exit:
    """Show the requests that wait for an answer."""
    client = Client()
    session = None if args.session is None else find_session(client, args.session)["id"]
    requests = client.approvals(session=session)
    if args.json:
        print_json({"approvals": requests})
        return Exit.DONE
    out = stdout()
    for request in requests:
        out.line(f"{request['id']}  from session {request['session']}", "dim")
        show_request(out, request)
        out.line()
    hint = "Answer with `jupyter agent approve ID` or `jupyter agent deny ID`."
    stderr().line(hint if requests else "Nothing waits for an answer.", "dim")
    return Exit.DONE


def approve(args: Namespace) -> Exit:
    """Approve a request."""
    client = Client()
    request = client.approve(_find(client, args.id), rest_of_turn=args.rest_of_turn)
    report(args.json, request, f"Approved: {visible(request['title'])}")
    return Exit.DONE


def deny(args: Namespace) -> Exit:
    """Deny a request."""
    note = read_text(args.note) if args.note else None
    client = Client()
    request = client.deny(_find(client, args.id), note)
    report(args.json, request, f"Denied: {visible(request['title'])}")
    return Exit.DONE


def _find(client: Client, start: str) -> str:
    # Among answered ones too: a start that meant an old request must not approve a new one.
    ids = [request["id"] for request in client.approvals(status=None)]
    if id := complete(start, ids, "request"):
        return id
    raise Failure(f"There is no request {start}. `jupyter agent approvals` lists them.")
