"""A served study, its researcher at the command line, and participants who arrive from its platform."""

import json
import time
from typing import ClassVar
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import httpx
from sqlalchemy import select

from retouchlab_server.recruiting.accounting import resolving
from retouchlab_server.recruiting.syncing.watching import Watcher
from retouchlab_server.settings.file import format_settings, override_settings, read_settings
from retouchlab_server.storage.models import Participation, ShownText
from retouchlab_server.study import Study
from retouchlab_server.study.launch import prepare
from retouchlab_server.web.app import create_app
from tests import forking
from tests.server.helpers import Participant, answer, make_study
from tests.server.recruiting.stand_ins.server import StandIn

REWARD = 300


def make_template(folder, **options):
    """A closed study folder, which is quicker to copy than to make."""
    settings = {"calibration_pairs": 1, "trials": 4, "repeated_pairs": 0, "ratings_per_pair": 12}
    with make_study(folder, 4, **settings, **{"recruiting.reward": "3.00", "recruiting.minutes": 15}, **options):
        return folder


class Lab:
    """Every observer rates all four pairs, so `ratings_per_pair` is also the number of places."""

    def __init__(self, folder, run, stack, settings, platform=None):
        self.folder, self.platform, self._run, self._stack = folder, platform, run, stack
        self.host = stack.enter_context(StandIn())
        self.edit(**self.defaults() | {"public_url": self.host.url} | settings)
        self.serve()

    def defaults(self):
        return {}

    def serve(self, study=None):
        prepare(study or self.study)
        self.host.app.wsgi_app = app = create_app(study or self.study)
        self.client = httpx.Client(transport=httpx.WSGITransport(app), base_url=self.host.url)

    def go_down(self):
        self.host.app.wsgi_app = lambda environ, respond: respond("502 Bad Gateway", []) and []

    def edit(self, **changes):
        settings = override_settings(read_settings(self.folder / "study.toml"), _dotted(changes))
        (self.folder / "study.toml").write_text(format_settings(settings), encoding="utf-8")
        self.study = self._stack.enter_context(Study.open(self.folder, move=True))

    def recruit(self, command, *arguments):
        return self._run("recruit", command, self.folder, *arguments)

    def do(self, command, *arguments):
        """The JSON of a confirmed command, also if it left somebody unpaid."""
        outcome = self.recruit(command, *arguments, "--yes", "--json")
        assert outcome.exit_code in (0, 1), outcome.stderr
        result = json.loads(outcome.stdout)
        assert outcome.exit_code == (command != "sync" and bool(result.get("unpaid") or result.get("unknown")))
        return result

    def give_up_later(self, which):
        """Say that a payment was not made, once a bonus has had its time to show."""
        with patch.object(resolving, "BONUS_DELAY_SECONDS", 0):
            return self.recruit("resolve", which, "--not-paid", "--yes")

    def watch(self, *, approve=False, top_up=False):
        """A watching sync whose rounds the test runs, and the lines that it tells."""
        told = []
        watcher = Watcher(self.study, told.append, approve=approve, top_up=top_up, screen="default")
        watcher.start()
        return watcher, told

    def sync(self):
        return self.recruit("sync", "--json").json

    def ledger(self):
        return [entry for entry in self.recruit("ledger", "--json").json["entries"] if entry["kind"] != "places"]

    def spawn(self, command, *arguments):
        """Run a command in a process of its own, which a test may kill."""
        process = forking.start_apart(forking.command, "recruit", command, self.folder, *arguments, "--yes")
        self._stack.callback(process.kill)
        return process

    def follow(self, link):
        return Participant(self.client, None, **dict(parse_qsl(urlsplit(link).query)))

    def rate(self, participant, *, trials=None, careless=False):
        """Begin, and answer so many trials, or else all of them and finish."""
        steps = participant.begin().steps[: None if trials is None else 1 + trials]
        answers = [answer(step, step["position"], toggles=1 if careless else 4) for step in steps]
        if careless:
            answers = [each | {"response_ms": 150, "rating": each["rating"] and 3} for each in answers]
        participant.post("responses", responses=answers).raise_for_status()
        if trials is None:
            participant.exit = participant.post("finish").raise_for_status().json()["exit"]
        return participant


class PlatformLab(Lab):
    def publish(self, places=9):
        self.do("publish", "--places", places)
        return self

    def take_part(self, count=1, *, person=None, submit=True, **how):
        """People accept the study, rate, and submit. Returns the platform's records of them."""
        records = [self.platform.accept(person) for _ in range(count)]
        for record in records:
            self.rate(self.follow(self.platform.link(record)), **how)
            if submit:
                self.platform.submit(record)
        return records

    def record_finishers(self, count=1):
        """A short cut for tests of payment alone: completed sessions without ratings. Returns the people's ids."""
        records = [self.platform.accept() for _ in range(count)]
        with self.study.database.write() as db:
            text = db.scalar(select(ShownText.sha256))
            alike = {"status": "completed", "verified": True, "preview": False, "consent": text, "instructions": text}
            alike |= {"n_calibration": 1, "n_steps": 5, "window_width": 1280, "window_height": 800}
            alike |= {"started_at": time.time() - 600, "last_seen_at": time.time(), "completed_at": time.time()}
            db.add_all(Participation(observer=f"obs-{hash(each)}", person=each, **alike) for each in self.ids(records))
        for record in records:
            self.platform.submit(record)
        return self.ids(records)

    def ids(self, records):
        return [record[self.person_field] for record in records]


class ProlificLab(PlatformLab):
    person_field = "participant"
    operations: ClassVar = {
        "approve": "approve",
        "bonus": "pay_bonuses",
        "publish": "move_study",
        "top-up": "update_study",
        "list": "list_submissions",
    }

    def defaults(self):
        return {
            "platform": "prolific",
            "currency": "GBP",
            "prolific__api_url": self.platform.url,
            "prolific__app_url": self.platform.url,
        }

    def places(self):
        return sum(
            each["total_available_places"] for each in self.platform.studies.values() if each["status"] != "UNPUBLISHED"
        )


class MTurkLab(PlatformLab):
    person_field = "WorkerId"
    operations: ClassVar = {
        "approve": "ApproveAssignment",
        "bonus": "SendBonus",
        "publish": "CreateHIT",
        "top-up": "CreateAdditionalAssignmentsForHIT",
        "list": "ListAssignmentsForHIT",
    }

    def defaults(self):
        return {"platform": "mturk", "mturk__endpoint": self.platform.url, "mturk__worker_site": self.platform.site}

    def places(self):
        return sum(hit["MaxAssignments"] for hit in self.platform.hits.values())


def _dotted(settings):
    """Names are under [recruiting], with __ for a dot, except for the few that the study itself has."""
    own = ("ratings_per_pair", "database_url")
    return {name if name in own else f"recruiting.{name.replace('__', '.')}": value for name, value in settings.items()}
