"""A paid study that is under way, and a researcher who reads its dashboard."""

from bs4 import BeautifulSoup

from tests.server.helpers import Participant, answer


def take_part(client, name, *, careless=False):
    """Screening excludes the careless, for their speed."""
    person = Participant(client, name).begin()
    answers = [
        answer(step, 1 + step["position"] % 5) | {"response_ms": 300 if careless else 2500} for step in person.steps
    ]
    person.post("responses", responses=answers).raise_for_status()
    person.post("finish").raise_for_status()
    return person


def dashboard_text(client, study, page=""):
    client.post("dashboard/login", data={"secret": study.keys.dashboard})
    reply = client.get(f"dashboard/{page}").raise_for_status()
    return " ".join(BeautifulSoup(reply.text, "html.parser").get_text(" ").split())
