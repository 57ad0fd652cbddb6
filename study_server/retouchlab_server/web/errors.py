"""Explaining a request that failed: as JSON to a program, and as a page to a person."""

import logging

from flask import Flask, Response, jsonify, make_response, render_template, request
from flask_wtf.csrf import CSRFError
from sqlalchemy import exc
from werkzeug.exceptions import HTTPException

from retouchlab_inputs.disks import disk_trouble
from retouchlab_server.locales import _

log = logging.getLogger(__name__)
OUTAGES = (exc.DBAPIError, exc.TimeoutError, OSError)
OUT_OF_DATE = "That page was out of date, so nothing was changed. Please try again from the dashboard."


def register_error_handlers(app: Flask) -> None:
    """Every error but a refusal of the participant interface, which has its own reply."""
    app.register_error_handler(HTTPException, _explain_http_error)
    for outage in OUTAGES:
        app.register_error_handler(outage, _explain_outage)


def _explain_http_error(error: HTTPException) -> Response:
    if isinstance(error, CSRFError):
        message = OUT_OF_DATE
    elif request.path.startswith("/dashboard/"):
        message = str(error.description)
    elif error.code == 404:
        message = _("Please check the address, or open the study from your invitation.")
    else:
        message = _("Something went wrong. Please reload the page.")
    return _reply(error.code or 500, error=error.name.lower().replace(" ", "_"), message=message)


def _explain_outage(error: Exception) -> Response:
    # The first line only: PostgreSQL goes on to quote the row, which may hold a participant's id.
    log.error("The database is not available: %s", str(getattr(error, "orig", error)).partition("\n")[0])
    message = _("The study cannot store anything just now. Please try again shortly.")
    response = _reply(503, error="unavailable", message=message, cause=disk_trouble(error))
    response.headers["Retry-After"] = "2"
    return response


def _reply(status: int, **problem: str | None) -> Response:
    if request.path.startswith("/api/") or request.path == "/health":
        return make_response(jsonify(problem), status)
    root = "../" * (request.path.count("/") - 1)
    is_dashboard = request.path.startswith("/dashboard/")
    return make_response(render_template("error.html", root=root, is_dashboard=is_dashboard, **problem), status)
