"""The researcher's pages. They show observer codes, and never a platform id."""

import re
import time
from urllib.parse import quote

from flask import Blueprint, Response, make_response, render_template, request
from markupsafe import Markup, escape

from retouchlab_inputs.errors import counted
from retouchlab_server.recruiting.money import format_money
from retouchlab_server.study import Study
from retouchlab_server.web.dashboard.actions import Actions
from retouchlab_server.web.dashboard.desk import Desk, redirect
from retouchlab_server.web.dashboard.pages import LISTS, Pages
from retouchlab_server.web.login import Login


class Dashboard:
    """The analysis is imported on first use, so that a server with no one watching stays small."""

    def __init__(self, study: Study, login: Login, *, preview_only: bool) -> None:
        self._login, self._desk = login, Desk(study, preview_only=preview_only)

    def blueprint(self) -> Blueprint:
        # Every address is one level deep, so that the same relative links work on every page.
        routes = Blueprint("dashboard", __name__, url_prefix="/dashboard")
        routes.before_request(self._require_login)
        routes.add_app_template_filter(_clock_time, "clock_time")
        routes.add_app_template_filter(format_money, "money")
        routes.add_app_template_filter(counted, "counted")
        routes.add_app_template_filter(_with_code, "with_code")
        pages, actions = Pages(self._desk), Actions(self._desk)
        routes.get("")(self.without_slash)
        routes.get("/")(pages.overview)
        routes.get(f"/<any({', '.join(LISTS)}):name>")(pages.listing)
        routes.get("/session")(pages.session)
        routes.get("/export.zip")(actions.export)
        for view in (self.login, self.logout, actions.state):
            routes.post(view.__name__)(view)
        for confirmed in (actions.retire, actions.reopen, actions.erase):
            routes.route(confirmed.__name__, methods=["GET", "POST"])(confirmed)
        return routes

    def without_slash(self) -> Response:
        return redirect("dashboard/")

    def login(self) -> Response:
        wanted = request.form.get("next", "")
        if not self._login.log_in(request.form.get("secret", "")):
            return make_response(render_template("login.html", failed=True, wanted=wanted), 403)
        return redirect(f"./{quote(wanted, safe='?=&%+')}")

    def logout(self) -> Response:
        self._login.log_out()
        return redirect("./")

    def _require_login(self) -> Response | None:
        if request.endpoint in ("dashboard.login", "dashboard.without_slash"):
            return None
        if self._login.is_logged_in():
            self._login.check_form()
            return None
        is_page = request.url_rule and "GET" in (request.url_rule.methods or ()) and "." not in request.path
        wanted = request.full_path.removeprefix("/dashboard/").removesuffix("?") if is_page else ""
        return make_response(render_template("login.html", wanted=wanted, refused=request.method == "POST"), 401)


def _with_code(message: str) -> Markup:
    """A message that was written for the terminal, with its `commands` set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _clock_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(seconds))
