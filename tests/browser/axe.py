"""axe-core's check of accessibility, run on a part of a page."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "labextension" / "node_modules" / "axe-core" / "axe.min.js"

# A colour that is still fading in would be measured half way.
RUN = """async selector => {
    document.getAnimations().filter(a => a instanceof CSSTransition).forEach(a => a.finish());
    return (await axe.run(selector, {resultTypes: ['violations']})).violations;
}"""


def assert_accessible(page, selector):
    """Fail on a serious or critical finding inside `selector`, which must match something."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text() + ";0")
    findings = [
        f"{violation['id']} at {node['html'][:200]}: {node['failureSummary']}"
        for violation in page.evaluate(RUN, selector)
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not findings, "\n".join(findings)
