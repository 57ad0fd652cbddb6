"""A stand-in for Mechanical Turk: the requester API on 127.0.0.1, and the worker site, another site, on localhost."""

import re
import secrets
import time
from decimal import Decimal
from html import escape
from urllib.parse import urlencode
from xml.etree import ElementTree

from flask import abort, request

from tests.server.recruiting.stand_ins.server import StandIn

ACCESS_KEY, SECRET_KEY = "DUMMYACCESSKEY", "dummy-secret-key"
QUESTION = "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd}"


def new_id(first):
    return first + secrets.token_hex(10).upper()


def cents(text):
    assert re.fullmatch(r"[0-9]+(\.[0-9]{1,2})?", text)
    return int(Decimal(text) * 100)


class MTurkStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.site = f"http://localhost:{self.port}"
        self.hits, self.assignments, self.bonuses, self.tokens = {}, {}, [], set()
        self.app.add_url_rule("/", "api", self._dispatch, methods=["POST"])
        self.app.add_url_rule("/frame", "frame", self._frame)
        self.app.add_url_rule("/mturk/externalSubmit", "submit", self._external_submit, methods=["POST"])

    # What workers do, and what tests ask.

    def accept(self, person=None):
        hit = next(hit for hit in self.hits.values() if self._has_room(hit, person))
        assignment = {"AssignmentId": new_id("3"), "WorkerId": person or new_id("A"), "HITId": hit["HITId"]}
        self.assignments[assignment["AssignmentId"]] = assignment
        return assignment

    def link(self, assignment=None):
        """The framed address: of an assignment, or of the preview."""
        hit = self.hits[assignment["HITId"]] if assignment else next(iter(self.hits.values()))
        query = {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": hit["HITId"]}
        if assignment:
            query.update(
                assignmentId=assignment["AssignmentId"], workerId=assignment["WorkerId"], turkSubmitTo=self.site
            )
        return f"{ElementTree.fromstring(hit['Question']).findtext(f'{QUESTION}ExternalURL')}?{urlencode(query)}"

    def worker_page(self, assignment=None):
        return f"{self.site}/frame?{urlencode({'src': self.link(assignment)})}"

    def submit(self, assignment):
        assignment.update(AssignmentStatus="Submitted", AcceptTime=time.time(), SubmitTime=time.time())

    def received(self):
        """{person: [every amount paid]}"""
        paid = {}
        for each in self.assignments.values():
            if each.get("AssignmentStatus") == "Approved":
                paid.setdefault(each["WorkerId"], []).append(cents(self.hits[each["HITId"]]["Reward"]))
        for bonus in self.bonuses:
            paid.setdefault(bonus["WorkerId"], []).append(cents(bonus["BonusAmount"]))
        return paid

    def _has_room(self, hit, person):
        workers = [each["WorkerId"] for each in self.assignments.values() if each["HITId"] == hit["HITId"]]
        return hit["Expiration"] > time.time() and len(workers) < hit["MaxAssignments"] and person not in workers

    def _frame(self):
        height = ElementTree.fromstring(next(iter(self.hits.values()))["Question"]).findtext(f"{QUESTION}FrameHeight")
        sandbox = "allow-forms allow-scripts allow-same-origin"
        return (
            f'<iframe sandbox="{sandbox}" src="{escape(request.args["src"])}" width="100%" height="{height}"></iframe>'
        )

    def _external_submit(self):
        if request.form.get("assignmentId") not in self.assignments or len(request.form) < 2:
            return "<h1>There was a problem submitting your results</h1>", 400
        self.submit(self.assignments[request.form["assignmentId"]])
        return "<h1>HIT submitted</h1>"

    # The API, named as on the wire.

    def GetAccountBalance(self):
        return {"AvailableBalance": "10000.00"}

    def CreateHIT(self, UniqueRequestToken, LifetimeInSeconds, **hit):
        self._use(UniqueRequestToken)
        cents(hit["Reward"])
        hit |= {"HITId": new_id("3"), "Expiration": time.time() + LifetimeInSeconds}
        self.hits[hit["HITId"]] = hit
        return {"HIT": hit}

    def GetHIT(self, HITId):
        return {"HIT": self.hits[HITId]}

    def ListHITs(self, **paging):
        return self._page("HITs", list(self.hits.values()), **paging)

    def CreateAdditionalAssignmentsForHIT(self, HITId, NumberOfAdditionalAssignments, UniqueRequestToken):
        hit = self.hits[HITId]
        if hit["MaxAssignments"] < 10 <= hit["MaxAssignments"] + NumberOfAdditionalAssignments:
            abort(self.error(400, "HITs with fewer than 10 assignments cannot be extended to 10 or more"))
        self._use(UniqueRequestToken)
        hit["MaxAssignments"] += NumberOfAdditionalAssignments
        return {}

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        self.hits[HITId]["Expiration"] = ExpireAt
        return {}

    def ListAssignmentsForHIT(self, HITId, **paging):
        rows = [each for each in self.assignments.values() if each["HITId"] == HITId and "AssignmentStatus" in each]
        return self._page("Assignments", rows, **paging)

    def ApproveAssignment(self, AssignmentId):
        if self.assignments[AssignmentId].get("AssignmentStatus") != "Submitted":
            abort(self.error(400, "This operation can be called with a status of: Submitted"))
        self.assignments[AssignmentId]["AssignmentStatus"] = "Approved"
        return {}

    def SendBonus(self, UniqueRequestToken, **bonus):
        assert self.assignments[bonus["AssignmentId"]]["WorkerId"] == bonus["WorkerId"]
        self._use(UniqueRequestToken)
        self.bonuses.append(bonus)
        return {}

    def ListBonusPayments(self, AssignmentId, **paging):
        rows = [bonus for bonus in self.bonuses if bonus["AssignmentId"] == AssignmentId]
        return self._page("BonusPayments", rows, **paging)

    def error(self, status, message):
        kind = "ThrottlingException" if status == 429 else "ServiceFault" if status >= 500 else "RequestError"
        return self.app.make_response(({"__type": kind, "Message": message}, 400 if status == 429 else status))

    def _dispatch(self):
        if f"Credential={ACCESS_KEY}/" not in request.headers["Authorization"]:
            return self.error(403, f"Not recognised: {request.headers['Authorization']}")
        operation = request.headers["X-Amz-Target"].removeprefix("MTurkRequesterServiceV20170117.")
        return self.perform(operation, lambda: getattr(self, operation)(**request.get_json(force=True)))

    def _use(self, token):
        assert 1 <= len(token) <= 64
        if token in self.tokens:
            abort(self.error(400, f"The idempotency token {token} has already been used"))
        self.tokens.add(token)

    def _page(self, key, rows, MaxResults=10, NextToken="0"):
        """Pages are shorter than asked, and the last is an empty one."""
        start = int(NextToken)
        page = rows[start : start + min(MaxResults, 7)]
        return {key: page, "NumResults": len(page)} | ({"NextToken": str(start + len(page))} if page else {})
