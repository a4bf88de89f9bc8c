import pytest

from jupyter_agent.context.persona import essence
from jupyter_agent.templates import fill

SCAFFOLD = fill("context/scaffold.md")


@pytest.mark.parametrize(
    ("soul", "sent"),
    [
        (SCAFFOLD, ""),
        (f"{SCAFFOLD}\nU1: anything\n### Data\nU2: SQL", ""),
        ("# Soul\n## Name\n\n## approvers:\n- U1: all\n## Voice\nDry.", "# Soul\n## Voice\nDry."),
        (SCAFFOLD.replace("## Name", "## Name: Ada"), "## Name: Ada"),
        ("Approvers\n---\nU1: all", ""),
        ("Be brief. <!-- not\nthis -->", "Be brief."),
        ("## Style\n```\n# one\n# two\n```", "## Style\n```\n# one\n# two\n```"),
    ],
)
def test_only_what_the_user_wrote_of_the_persona_is_sent(soul, sent):
    assert essence(soul) == sent
