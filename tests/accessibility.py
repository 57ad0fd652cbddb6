"""What axe-core finds on a page."""

from axe_playwright_python.base import AXE_SCRIPT

RUN = """async () => (await axe.run({ resultTypes: ["violations"] })).violations.flatMap(
    (rule) => rule.nodes.map((node) => `${rule.help}: ${node.html}`))"""


def violations(page):
    if not page.evaluate("'axe' in window"):  # Loading it takes longer than running it.
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(RUN)
