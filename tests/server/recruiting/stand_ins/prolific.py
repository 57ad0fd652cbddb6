"""A stand-in for Prolific's API and its completion page, with the awkward parts kept in."""

import secrets
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache, partial
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import abort, jsonify, request

from tests.server.recruiting.stand_ins.server import StandIn

TOKEN = "dummy-prolific-token"
HOLDS_PLACE = ("ACTIVE", "AWAITING REVIEW", "APPROVED")
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}
BARE_ERRORS = {"list_studies", "create_study", "quote", "list_submissions"}


@cache
def signing_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def with_fee(amount):
    return amount + round(amount / 3)


class ProlificStandIn(StandIn):
    def __init__(self, contract=None):
        super().__init__()
        self.studies, self.submissions, self.bulks = {}, {}, {}
        self.violations = []
        self.balance, self.currency = 1_000_000, "GBP"
        self.largest_page, self.gives_links = 20, True
        self.bonuses_are_slow, self.in_transit = False, []
        self.bonus_unit = 100
        self.other_workspaces, self.children = {}, {}
        self.approves_timed_out = self.reopens = False  # Prolific's documents leave both open.
        self._contract = contract
        for method, rule, view in [
            ("GET", "/studies/", self.list_studies),
            ("POST", "/studies/", self.create_study),
            ("GET", "/studies/<study>/", self.get_study),
            ("PATCH", "/studies/<study>/", self.update_study),
            ("POST", "/studies/<study>/transition/", self.move_study),
            ("POST", "/study-cost-calculator/", self.quote),
            ("GET", "/projects/<project>/", self.get_project),
            ("GET", "/workspaces/", self.list_workspaces),
            ("GET", "/workspaces/<workspace>/balance/", self.get_balance),
            ("GET", "/submissions/", self.list_submissions),
            ("GET", "/submissions/<submission>/", self.get_submission),
            ("POST", "/submissions/<submission>/transition/", self.approve),
            ("POST", "/submissions/<submission>/request-return/", self.request_return),
            ("POST", "/submissions/bonus-payments/", self.set_up_bonuses),
            ("POST", "/bulk-bonus-payments/<bulk>/pay/", self.pay_bonuses),
        ]:
            self.app.add_url_rule(f"/api/v1{rule}", view.__name__, partial(self._serve, view), methods=[method])
        self.app.add_url_rule("/.well-known/study/jwks.json", "keys", lambda: self.perform("keys", self.keys))
        self.app.add_url_rule("/submissions/complete", "complete", self.completion_page)
        self.app.after_request(self._check)

    # What participants do, and what tests ask.

    @property
    def study(self):
        return list(self.studies.values())[-1]

    def has_room(self):
        """The latest study that takes a newcomer, if any does."""
        running = (each for each in reversed(self.studies.values()) if each["status"] == "ACTIVE")
        return next((each for each in running if self._taken(each) < each["total_available_places"]), None)

    def places_to_come(self):
        """The submissions that are under way, and the newcomers who would be let in."""
        running = [each for each in self.studies.values() if each["status"] in ("ACTIVE", "PAUSED")]
        free = sum(max(0, each["total_available_places"] - self._taken(each)) for each in running)
        return free + sum(each["status"] == "ACTIVE" for each in self.submissions.values())

    def accept(self, person=None):
        study = self.has_room()
        submission = {
            "id": secrets.token_hex(12),
            "participant": person or secrets.token_hex(12),
            "study_id": study["id"],
            "status": "ACTIVE",
            "started_at": datetime.now(UTC).isoformat(),
            "bonus_payments": [],
        }
        self.submissions[submission["id"]] = submission
        return submission

    def link(self, submission, *, age=0, key="prolific", audience=None):
        study = self._study_of(submission)
        link = study["external_study_url"]
        for name, field in [("PROLIFIC_PID", "participant"), ("SESSION_ID", "id"), ("STUDY_ID", "study_id")]:
            link = link.replace(f"{{{{%{name}%}}}}", submission[field])
        if not study.get("is_external_study_url_secure"):
            return link
        issued = int(time.time()) - age
        claims = {"iss": "https://www.prolific.com", "iat": issued, "exp": issued + 120, "aud": audience or link}
        claims |= {"sub": submission["id"], "prolific": dict(parse_qsl(urlsplit(link).query), workspace_id="w")}
        return f"{link}&prolific_token={jwt.encode(claims, signing_key(key), 'RS256', headers={'kid': 'one'})}"

    def submit(self, submission, code=None, minutes=10):
        study = self._study_of(submission)
        ended = datetime.fromisoformat(submission["started_at"]) + timedelta(minutes=minutes)
        submission.update(status="AWAITING REVIEW", entered_code=code, completed_at=ended.isoformat())
        for known in study["completion_codes"]:
            if known["code"] == code and known["actions"][0]["action"] == "REQUEST_RETURN":
                submission["return_requested"] = ended.isoformat()
        done = [each for each in self._of(study["id"]) if each["status"] in HOLDS_PLACE[1:]]
        if len(done) >= study["total_available_places"]:
            study["status"] = "AWAITING REVIEW"

    def release(self, submission, status):
        submission["status"], study = status, self._study_of(submission)
        if (
            self.reopens
            and study["status"] == "AWAITING REVIEW"
            and self._taken(study) < study["total_available_places"]
        ):
            study["status"] = "ACTIVE"

    def move_to_child_study(self, submission):
        child = self._study_of(submission) | {"id": secrets.token_hex(12)}
        self.children[child["id"]] = child
        submission.update(parent_study_id=submission["study_id"], study_id=child["id"])

    def deliver_bonuses(self):
        while self.in_transit:
            submission, amount = self.in_transit.pop()
            submission["bonus_payments"].append(amount)

    def received(self):
        """{person: [every amount paid]}, counting bonuses that are still on their way."""
        paid = {}
        for each in self.submissions.values():
            reward = [self._study_of(each)["reward"]] if each["status"] == "APPROVED" else []
            coming = [amount for submission, amount in self.in_transit if submission is each]
            if amounts := reward + each["bonus_payments"] + coming:
                paid.setdefault(each["participant"], []).extend(amounts)
        return paid

    def completion_page(self):
        self.submit(next(each for each in self.submissions.values() if each["status"] == "ACTIVE"), request.args["cc"])
        return "<h1>Submission received</h1>"

    # The API.

    def list_studies(self):
        fields = ("id", "name", "internal_name", "status", "reward", "total_available_places")
        return {"results": [{field: study[field] for field in fields} for study in self.studies.values()]}

    def create_study(self):
        study = request.json | {"id": secrets.token_hex(12), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return study, 201

    def get_study(self, study):
        return self._find(self.studies | self.children, study)

    def update_study(self, study):
        study = self.get_study(study)
        if study["status"] != "UNPUBLISHED":
            added = request.json["total_available_places"] - study["total_available_places"]
            self._require(len(request.json) == 1 and added >= 0, "Only places can change, and only upwards")
            self._spend(with_fee(study["reward"] * added))
            if study["status"] in ("AWAITING REVIEW", "COMPLETED"):
                study["status"] = "ACTIVE"
        study.update(request.json)
        return study

    def move_study(self, study):
        study, action = self.get_study(study), request.json["action"]
        self._require((study["status"], action) in TRANSITIONS, f"Cannot {action} a study that is {study['status']}")
        if action == "PUBLISH":
            self._spend(with_fee(study["reward"] * study["total_available_places"]))
        study["status"] = TRANSITIONS[study["status"], action]
        return study

    def quote(self):
        return {"total_cost": float(with_fee(request.json["reward"] * request.json["total_available_places"]))}

    def get_project(self, project):
        return {"id": project, "title": "Project", "type": "PRIVATE", "workspace": "w"}

    def list_workspaces(self):
        return {"results": [{"id": each, "title": "Workspace"} for each in ["w", *self.other_workspaces]]}

    def get_balance(self, workspace):
        currency = self.other_workspaces.get(workspace, self.currency)
        return {"currency_code": currency, "available_balance": self.balance, "total_balance": self.balance}

    def list_submissions(self):
        rows, page = self._of(request.args["study"]), request.args.get("page", 1, type=int)
        size = min(request.args.get("page_size", 20, type=int), self.largest_page)
        if page > 1 and (page - 1) * size >= len(rows):
            return self.error(404, "Invalid page")
        shown = ("id", "status", "started_at", "completed_at", "return_requested")
        results = [
            {field: row.get(field) for field in shown} | {"participant_id": row["participant"], "has_siblings": False}
            for row in rows[(page - 1) * size : page * size]
        ]
        following = f"{request.base_url}?page={page + 1}" if page * size < len(rows) else None
        return {"results": results} | ({"_links": {"next": {"href": following}}} if self.gives_links else {})

    def get_submission(self, submission):
        return self._find(self.submissions, submission)

    def approve(self, submission):
        submission = self.get_submission(submission)
        if request.json["action"] != "APPROVE":
            self.violations.append("Nobody may be rejected")
        is_late = self.approves_timed_out and submission["status"] == "TIMED-OUT"
        self._require(is_late or submission["status"] in HOLDS_PLACE[1:], f"The submission is {submission['status']}")
        submission["status"] = "APPROVED"
        return submission

    def request_return(self, submission):
        self.get_submission(submission)["return_requested"] = datetime.now(UTC).isoformat()
        return self.get_submission(submission)

    def set_up_bonuses(self):
        rows = [line.split(",") for line in request.json["csv_bonuses"].splitlines()]
        members = {each["id"]: each for each in self._of(request.json["study_id"])}
        self._require(len(rows) <= 200 and all(row[0] in members for row in rows), "Not in this study")
        bulk = secrets.token_hex(12)
        self.bulks[bulk] = [(members[who], int(Decimal(amount) * self.bonus_unit)) for who, amount in rows]
        amount = sum(amount for _, amount in self.bulks[bulk])
        total = with_fee(amount)
        return {"id": bulk, "amount": amount, "fees": total - amount, "vat": 0, "total_amount": total}, 201

    def pay_bonuses(self, bulk):
        self._spend(with_fee(sum(amount for _, amount in self.bulks[bulk])))
        self.in_transit += self.bulks[bulk]  # Each repeat pays again.
        if not self.bonuses_are_slow:
            self.deliver_bonuses()
        return jsonify("The request to pay has been received"), 202

    def keys(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key("prolific").public_key(), as_dict=True)
        return {"keys": [key | {"kid": "one", "alg": "RS256", "use": "sig"}]}

    def error(self, status, message):
        error = {"status": status, "error_code": 140000 + status, "title": "Error", "detail": message}
        return self.app.make_response((error if request.endpoint in BARE_ERRORS else {"error": error}, status))

    def _serve(self, view, **arguments):
        if request.headers.get("Authorization") != f"Token {TOKEN}":
            return self.error(401, f"Invalid: {request.headers.get('Authorization')}")
        return self.perform(view.__name__, partial(view, **arguments))

    def _check(self, response):
        if self._contract and request.path.startswith(("/api/", "/.well-known/")):
            rule = request.url_rule.rule if request.url_rule else request.path
            self.violations += self._contract.violations(rule, request, response)
        return response

    def _find(self, records, name):
        return records.get(name) or abort(self.error(404, "Not found"))

    def _require(self, condition, message):
        if not condition:
            abort(self.error(400, message))

    def _spend(self, amount):
        self._require(amount <= self.balance, "Insufficient funds")
        self.balance -= amount

    def _of(self, study):
        return [each for each in self.submissions.values() if study in (each["study_id"], each.get("parent_study_id"))]

    def _study_of(self, submission):
        return self.studies[submission.get("parent_study_id") or submission["study_id"]]

    def _taken(self, study):
        return sum(each["status"] in HOLDS_PLACE for each in self._of(study["id"]))
