"""Slack with 50 busy threads: `python -m benchmarks.slack`.

A real server and the real SDK talk to the loopback Slack, whose rate limits run in real time. In
each thread a turn searches files and then streams a reply, and the next question follows its
answer. Meanwhile other people talk in the same channels. An acknowledgement is timed at Slack, from
the sending of an event. It exits 1 if a goal is missed.
"""

import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.loopback_model import Call, LoopbackModel, Reply
from tests.loopback_slack import LoopbackSlack
from tests.loopback_slack.methods import METHODS, per_minute
from tests.server import Server

from .steps import print_table

THREADS, CHANNELS = 50, 5
SECONDS = 65  # more than the minute over which Slack counts calls
EVENTS_A_SECOND = 20
MOST_MS_AT_P99 = 50
WORDS = "Sales rose in **May**, mostly in the north, and fell again in June. " * 8


class WordByWord(Reply):
    def pieces(self):
        return re.findall(r"\S+\s*", self.text)


def think(request):
    if not request.results:
        return Call("search_files", pattern="north", path=".")
    number = re.findall(r"question (\d+)", request.text)[-1]
    return WordByWord(f"{WORDS}That answers {number}.", pause=0.1)


class Load:
    def __init__(self, slack):
        self.slack = slack
        self.channels = [slack.channel(f"C0BUSY{n}") for n in range(CHANNELS)]
        self.open, self.waits, self.asked = {}, [], 0

    def ask(self, thread, after=None):
        text, owner = f"question {self.asked}", self.slack.owner
        channel = self.channels[thread % CHANNELS]
        said = owner.reply(after, text) if after else owner.mention(text, channel)
        self.open[thread] = (said, f"That answers {self.asked}.", time.perf_counter())
        self.asked += 1

    def collect(self, go_on):
        """It must stay cheap: it shares an interpreter with the Slack that does the timing."""
        latest = {message.root: message.text for message in self.slack.posts()}
        for thread, (said, ending, since) in list(self.open.items()):
            if ending in latest.get(said.root, ""):
                self.waits.append(time.perf_counter() - since)
                del self.open[thread]
                if go_on:
                    self.ask(thread, said)

    def run(self):
        for thread in range(THREADS):
            self.ask(thread)
        started, tick = time.monotonic(), 0
        while (elapsed := time.monotonic() - started) < SECONDS or self.open:
            assert elapsed < 3 * SECONDS, f"{len(self.open)} questions were never answered"
            self.slack.colleague.say("Talk among people", self.channels[tick % CHANNELS])
            if tick % 5 == 0:
                self.collect(go_on=elapsed < SECONDS)
            tick += 1
            time.sleep(1 / EVENTS_A_SECOND)


def fullest_minute(calls):
    """The largest share of its limit that any method used in any 60 seconds."""
    times = defaultdict(list)
    for call in calls:
        if call.method in METHODS:
            times[call.method].append(call.time)
    return max(
        sum(start <= other < start + 60 for other in moments) / per_minute(method)
        for method, moments in times.items()
        for start in moments
    )


def measure(slack, model):
    model.script(*[think] * 10_000)
    slack.connected()
    slack.owner.dm("question 0").answer("That answers 0.")  # the first turn imports the runtime
    earlier = len(slack.sockets.envelopes)
    load = Load(slack)
    load.run()
    events = list(slack.sockets.envelopes.values())[earlier:]
    slack.wait(lambda: all(event.acknowledged for event in events), "every acknowledgement")
    delays = [1000 * (event.acknowledged - event.sent) for event in events]
    return {
        "Questions answered": len(load.waits),
        "Question to whole answer, median, s": statistics.median(load.waits),
        "Edits": len(slack.called("chat.update")),
        "Events acknowledged": len(delays),
        "Acknowledgement, median, ms": statistics.median(delays),
        "The same at p99, ms": statistics.quantiles(delays, n=100)[-1],
        "The slowest, ms": max(delays),
        "Fullest minute of any rate tier, %": 100 * fullest_minute(slack.calls),
        "Calls over a limit or against a rule": len(slack.violations),
    }


def main():
    with (
        tempfile.TemporaryDirectory() as scratch,
        LoopbackModel() as model,
        LoopbackSlack(speed=1) as slack,
    ):
        ours = {"JUPYTER_AGENT_RUNTIME": "api", "JUPYTER_AGENT_SLACK_OWNER": slack.owner.id}
        server = Server(Path(scratch), model.env | slack.env | ours).start()
        try:
            figures = measure(slack, model)
        finally:
            server.stop()
    print_table({f"{THREADS} busy threads": figures})
    missed = list(slack.violations)
    if figures["The same at p99, ms"] >= MOST_MS_AT_P99:
        missed.append(f"The acknowledgement at p99 is not under {MOST_MS_AT_P99} ms")
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
