"""Participants, Prolific, the researcher and crashes, in any order, judged by the stand-in's own record of money."""

import json
import math
import os
import shutil
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from unittest.mock import patch

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

from retouchlab_server.recruiting.clients import calls
from retouchlab_server.recruiting.syncing.watching import Watcher
from retouchlab_server.storage.database import Database
from tests.server.recruiting.labs import ProlificLab
from tests.server.recruiting.stand_ins.prolific import ProlificStandIn

EXAMPLES = int(os.environ.get("RETOUCHLAB_TEST_ORDERS", "8"))
BONUS, RAISED = 7, 400  # RAISED is 24.00 an hour for the ten minutes that the stand-in gives a submission.
COMMANDS = {
    "publish": ("publish",),
    "top-up": ("top-up", "--screen", "none"),
    "sync": ("sync", "--approve", "--top-up", "--screen", "none"),
    "approve": ("approve",),
    "bonus": ("bonus", "--amount", "0.07", "--reason", "Thanks"),
    "compensate": ("compensate", "--since", "2001-01-01"),
    "raise-pay": ("raise-pay", "--hourly", "24"),
    "ask-return": ("ask-return",),
}
WRITES = ("approve", "pay_bonuses", "move_study", "update_study", "create_study", "request_return")
MOVES = ("time_out", "finish", "submit", "give_back", "approve_automatically", "approve_by_hand", "reject")
BEGINNINGS = [("finish", "time_out"), ("time_out",), ("finish", "submit"), ("give_back",), ("finish",), ()]

anyone = st.integers(0, 11)
moves = st.lists(st.sampled_from(MOVES), max_size=2)
commands = st.sampled_from(["approve", "compensate", "sync", *COMMANDS])
crashes = st.sampled_from([None, None, None, "before", "after", "lost before", "lost after"])


class Killed(BaseException):
    """The command's process is gone."""


@dataclass
class Person:
    record: dict
    browser: object = None
    finished: bool = False
    withdrew: bool = False
    promised_all: bool = False
    cash: int = 0

    @property
    def id(self):
        return self.record["participant"]

    @property
    def status(self):
        return self.record["status"]


class Recruiting(RuleBasedStateMachine):
    def __init__(self, template, folder, run):
        super().__init__()
        self.stack, self.people, self.extras, self.is_dead = ExitStack(), [], set(), False
        self.stack.callback(shutil.rmtree, folder)
        self.stack.enter_context(patch.dict(os.environ, RETOUCHLAB_STATE_DIR=str(folder / "state")))
        for owner, name in [(Database, "write"), (calls, "exchange")]:
            self.stack.enter_context(patch.object(owner, name, self._unless_dead(getattr(owner, name))))
        self.platform, self.quota = self.stack.enter_context(ProlificStandIn()), 6
        terms = {"ratings_per_pair": self.quota, "first_wave": 3, "budget": "1000"}
        self.lab = ProlificLab(shutil.copytree(template, folder / "study"), run, self.stack, terms, self.platform)
        self.watcher = Watcher(self.lab.study, lambda line: None, approve=True, top_up=True, screen="none")

    @initialize(
        approves_late=st.booleans(),
        is_slow=st.booleans(),
        reopens=st.booleans(),
        crash=crashes,
        wave=st.lists(st.sampled_from(BEGINNINGS), min_size=3, max_size=3),
    )
    def launch(self, approves_late, is_slow, reopens, crash, wave):
        """Prolific leaves open whether its API approves after a time-out, and whether a return reopens a study."""
        self.platform.approves_timed_out, self.platform.bonuses_are_slow = approves_late, is_slow
        self.platform.reopens = reopens
        self.command("publish", crash)
        if not self.lab.places():
            self.an_hour_passes()
            self.command("publish", None)
        for beginning in wave:
            self.arrive(True, beginning)

    # Participants and Prolific. A move that their status does not allow does nothing.

    @precondition(lambda self: self.platform.has_room())
    @rule(consents=st.sampled_from([True, True, True, False]), then=st.sampled_from(BEGINNINGS))
    def arrive(self, consents, then):
        person = Person(self.platform.accept())
        self.people.append(person)
        browser = self.lab.follow(self.platform.link(person.record))
        entered = browser.enter().json()
        if "ticket" not in entered:
            self.give_back(person)
        elif consents:
            person.browser = self.lab.rate(browser, trials=3)
        else:
            code = browser.post("decline", ticket=entered["ticket"], reason="no_consent").json()["exit"]["code"]
            self.platform.submit(person.record, code)
        for name in then:
            getattr(self, name)(person)

    @precondition(lambda self: self.people)
    @rule(who=anyone, first=moves, then=st.none() | commands, crash=crashes)
    def move(self, who, first, then, crash):
        for name in first:
            getattr(self, name)(self.people[who % len(self.people)])
        if then:
            self.command(then, crash)

    @precondition(lambda self: any(each.record.get("return_requested") for each in self.people))
    @rule()
    def those_asked_return(self):
        for person in self.people:
            if person.record.get("return_requested"):
                self.give_back(person)

    def finish(self, person):
        if person.browser and not person.finished:
            person.browser.complete()
            person.finished = True

    def submit(self, person):
        if person.status in ("ACTIVE", "TIMED-OUT"):
            self.platform.submit(person.record)

    def time_out(self, person):
        if person.status == "ACTIVE":
            self.platform.release(person.record, "TIMED-OUT")

    def give_back(self, person):
        if person.status in ("ACTIVE", "AWAITING REVIEW", "TIMED-OUT"):
            # A crash can hide whether we asked, and then either reading of the return is right.
            is_unclear = person.finished and "crash in ask-return" in self.extras
            is_own_choice = person.finished and not person.record.get("return_requested")
            person.withdrew = None if is_unclear else is_own_choice
            self.platform.release(person.record, "RETURNED")

    def reject(self, person):
        if person.status == "AWAITING REVIEW":
            self.platform.release(person.record, "REJECTED")

    def approve_automatically(self, person):
        if person.status == "AWAITING REVIEW":
            person.record["status"], person.promised_all = "APPROVED", True

    def approve_by_hand(self, person):
        """Of any status. Only a return that we have paid for or acted on is left alone: nothing could undo that."""
        is_dealt_with = person.status == "RETURNED" and (self._received(person) or person.withdrew is not False)
        if person.status != "ACTIVE" and not is_dealt_with:
            person.record["status"], person.promised_all = "APPROVED", True

    # The researcher.

    @rule(name=commands, crash=crashes)
    def command(self, name, crash):
        self.extras |= {name, f"crash in {name}"} if crash else {name}
        self._act(lambda: self.lab.recruit(*COMMANDS[name], "--yes"), crash)

    @precondition(lambda self: self.people)
    @rule(who=anyone, name=st.sampled_from(["approve", "compensate", "ask-return"]))
    def command_for_one(self, who, name):
        person = self.people[who % len(self.people)]
        person.promised_all |= name == "approve"
        self.lab.recruit(name, "--participant", person.id, "--yes")

    @rule()
    def watch(self):
        self._act(self.watcher.round, None)
        self.lab.recruit("resume")

    @rule(quota=st.integers(2, 9), reward=st.sampled_from(["3.00", "3.50"]), restart=st.booleans())
    def change_settings(self, quota, reward, restart):
        self.quota = quota
        self.lab.edit(ratings_per_pair=quota, reward=reward)
        if restart:
            self.lab.serve()
        self.watch()

    @precondition(lambda self: any(each.status == "RETURNED" and each.finished for each in self.people))
    @rule()
    def pay_in_cash(self):
        person = next(each for each in self.people if each.status == "RETURNED" and each.finished)
        if not self._received(person):
            person.cash = self._reward(person)
            assert self.lab.recruit("resolve", "--participant", person.id, "--paid", "--yes").exit_code == 0

    @rule()
    def an_hour_passes(self):
        """Whatever Prolific does not show by now was not paid, and the researcher says so."""
        self.platform.deliver_bonuses()
        assert self.lab.give_up_later("--all").exit_code == 0

    # What must hold.

    @invariant()
    def nobody_has_more_than_they_are_owed(self):
        """Nor would they, if Prolific came to approve every submission that is not returned."""
        for person in self.people:
            reward = self._reward(person)
            to_come = 0 if person.status in ("APPROVED", "RETURNED") else reward
            owed = reward if person.finished or person.promised_all or to_come else math.ceil(reward * 4 / 5)
            if person.finished:
                owed = (RAISED if "raise-pay" in self.extras else owed) + (BONUS if "bonus" in self.extras else 0)
            assert self._received(person) + to_come <= owed

    @rule()
    def everyone_who_finished_is_paid_or_listed_and_only_withdrawals_are_left_out(self):
        report = json.loads(self.lab.recruit("sync", "--screen", "none", "--json").stdout)
        listed = {row["participant"] for row in report["unpaid"]}
        kept = {session.person for session in self.lab.study.sessions() if session.status == "completed"}
        for person in self.people:
            if person.finished:
                assert self._received(person) >= self._reward(person) or person.id in listed
                assert person.withdrew is None or (person.id in kept) != person.withdrew

    def teardown(self):
        """Wherever things stand, the documented steps pay every finisher."""
        with self.stack:
            if self.platform.studies and sys.exception() is None:
                self.everyone_who_finished_is_paid_or_listed_and_only_withdrawals_are_left_out()
                self.an_hour_passes()
                for person in self.people:
                    self.time_out(person)
                    if person.status == "REJECTED":
                        self.approve_by_hand(person)
                for name in ("approve", "ask-return"):
                    self.command(name, None)
                self.those_asked_return()
                self.command("approve", None)
                assert all(self._received(each) >= self._reward(each) for each in self.people if each.finished)
                self.nobody_has_more_than_they_are_owed()

    def _act(self, action, crash):
        """Run a command, which a crash may strike at its first write to Prolific. Places bought never pass the need."""
        before = self.lab.places()
        for operation in WRITES if crash else ():
            fault = "drop" if crash.startswith("lost") else lambda: setattr(self, "is_dead", True)
            self.platform.fail(operation, fault, after=crash.endswith("after"))
        with suppress(Killed):
            action()
        self.is_dead = False
        self.platform.faults.clear()
        if self.lab.places() > before:
            done = sum(each.finished and each.withdrew is False for each in self.people)
            assert self.platform.places_to_come() <= self.quota - done

    def _unless_dead(self, function):
        def guarded(*arguments, **options):
            if self.is_dead:
                raise Killed
            return function(*arguments, **options)

        return guarded

    def _received(self, person):
        return sum(self.platform.received().get(person.id, [])) + person.cash

    def _reward(self, person):
        return self.platform.studies[person.record["study_id"]]["reward"]


def test_no_order_of_events_pays_or_buys_too_much(template, tmp_path, run):
    # Shrinking a failure would take many minutes.
    limits = settings(max_examples=EXAMPLES, stateful_step_count=25, phases=[Phase.generate])
    run_machine(lambda: Recruiting(template, tmp_path / "example", run), settings=limits)
