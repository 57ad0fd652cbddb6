"""Telling `retouchlab check` how its requests arrive, and what this process was started with."""

import ctypes
import secrets
import sys
import time
from importlib.metadata import version
from typing import Any

from flask import Blueprint, Response, jsonify, request

from retouchlab_server.participants.messages import Refusal
from retouchlab_server.study import Study
from retouchlab_server.study.keys import same_secret
from retouchlab_server.study.launch import what_is_served
from retouchlab_server.web.requests import bearer_token, comes_from_own_network

COOKIE = "retouchlab-check"
CLOCK_STATES_IN_SYNC = range(5)  # See adjtimex(2).


def echo(study: Study) -> Blueprint:
    """It lies among the participants' addresses and is asked as they are, so that a proxy treats it alike."""
    blueprint = Blueprint("echo", __name__, url_prefix="/api")
    at_start = {"version": version("retouchlab"), "served": what_is_served(study)}

    @blueprint.before_request
    def require_secret() -> None:
        if not same_secret(bearer_token(), study.keys.derive("check")):
            raise Refusal("no_session")

    @blueprint.get("check")
    def fresh() -> dict[str, Any]:
        """Nothing secret, since a faulty cache may keep it."""
        return {"nonce": secrets.token_hex(8)}

    @blueprint.post("check")
    def describe() -> Response:
        response = jsonify(
            **at_start,
            time=time.time(),
            clock_is_in_sync=_clock_is_in_sync(),
            forwarded_for=request.headers.get("X-Forwarded-For", ""),
            forwarded_proto=request.headers.get("X-Forwarded-Proto", ""),
            believes_proxy=comes_from_own_network(),
            has_cookie=COOKIE in request.cookies,
            body_bytes=len(request.get_data()),
        )
        response.set_cookie(COOKIE, "1")
        return response

    return blueprint


def _clock_is_in_sync() -> bool:
    """Whether Linux says that a time service sets its clock. A request of zeros changes nothing."""
    return sys.platform == "linux" and ctypes.CDLL(None).adjtimex((ctypes.c_long * 64)()) in CLOCK_STATES_IN_SYNC
