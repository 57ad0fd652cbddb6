"""Checks requests and replies against Prolific's own description of its API."""

import re
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator

DESCRIPTION = Path(__file__).resolve().parents[5] / "shared" / "data" / "prolific-openapi.yaml"


class Contract:
    def __init__(self, path):
        self._spec = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        self._validator = Draft202012Validator(self._spec)
        self._paths = {re.sub(r"{\w+}", "{}", path): item for path, item in self._spec["paths"].items()}

    def violations(self, rule, request, response):
        operation = self._paths.get(re.sub(r"<\w+>", "{}", rule), {}).get(request.method.lower())
        if operation is None:
            return [f"{request.method} {rule} is not in the API"]
        found = [*self._check_query(operation, request), *self._check_body(operation, request)]
        # The description files each operation's errors under 400. A reply without a body is a cut connection.
        status = str(response.status_code if response.status_code < 300 else 400)
        if response.status_code < 300 or (response.data and status in operation["responses"]):
            found += self._check(_schema(operation["responses"][status]), response.json)
        return [f"{request.method} {rule}: {problem}" for problem in found]

    def _check_query(self, operation, request):
        described = {each["name"]: each for each in operation.get("parameters", []) if each["in"] == "query"}
        yield from (
            f"{name} is missing"
            for name, each in described.items()
            if each.get("required") and name not in request.args
        )
        for name, value in request.args.items():
            if name not in described:
                yield f"{name} is not a parameter"
            else:
                schema = described[name]["schema"]
                yield from self._check(schema, int(value) if schema.get("type") == "integer" else value)

    def _check_body(self, operation, request):
        if "requestBody" not in operation:
            return ["takes no body"] if request.data else []
        schema = _schema(operation["requestBody"])
        return self._check(schema | {"unevaluatedProperties": False}, request.json)

    def _check(self, schema, value):
        return [error.message for error in self._validator.evolve(schema=schema).iter_errors(value)]


def _schema(described):
    return described["content"]["application/json"]["schema"]
