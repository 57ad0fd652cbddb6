"""The application factory."""

import dataclasses
import mimetypes
from collections.abc import Callable
from functools import cache

from flask import Flask, Response, render_template, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from retouchlab_server.locales.catalogues import load_language
from retouchlab_server.participants import messages
from retouchlab_server.recruiting.admission.base import Admission
from retouchlab_server.recruiting.admission.choosing import admission_for
from retouchlab_server.study import Study
from retouchlab_server.study.photos import STIMULI
from retouchlab_server.study.texts import Texts
from retouchlab_server.web.api import ParticipantApi
from retouchlab_server.web.dashboard import Dashboard
from retouchlab_server.web.echo import echo
from retouchlab_server.web.errors import register_error_handlers
from retouchlab_server.web.languages import speak
from retouchlab_server.web.login import Login
from retouchlab_server.web.plugins import plugin_scripts
from retouchlab_server.web.requests import MAX_REQUEST_BYTES
from retouchlab_server.web.stimuli import stimulus_server

SELF, NONE = "'self'", "'none'"
# Windows reads these from its registry, where they are often wrong, and browsers refuse a mistyped module.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


def create_app(study: Study, *, preview_only: bool = False) -> Flask:
    """The application for a study that `launch.prepare` has passed. Every address in its pages is relative."""
    # A process can be respawned after study.toml was edited, so the protocol comes from the database.
    study = dataclasses.replace(study, settings=study.served_settings())
    app = Flask(__name__)
    app.debug = False  # Whatever FLASK_DEBUG says.
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    speak(app, load_language(study.settings.language, study.folder))
    texts = Texts.read(study.folder, study.settings.design.arms)
    app.jinja_env.globals.update(settings=study.settings, texts=texts)
    admission = admission_for(study.settings.recruiting, study.secret)
    ParticipantApi(study, texts, admission, preview_only=preview_only).register(app)
    app.register_blueprint(Dashboard(study, Login(app, study), preview_only=preview_only).blueprint())
    app.register_blueprint(plugin_scripts(study.settings.protocol))
    app.register_blueprint(echo(study))
    stimuli = {f"/{STIMULI}": stimulus_server(study.folder / STIMULI)}
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, stimuli)  # type: ignore[method-assign]
    app.after_request(_protection(admission))
    app.after_request(_in_one_piece)
    register_error_handlers(app)

    @app.get("/")
    @cache
    def page() -> str:
        return render_template("participant.html", limits=messages)

    @app.get("/health")
    def health() -> dict[str, object]:
        study.database.check_health()
        return {
            "ok": True,
            "study": study.fingerprint,
            "simulated": study.simulated,
            "state": "paused" if preview_only else study.state(),
            "platform": study.settings.recruiting.platform,
        }

    return app


def _in_one_piece(response: Response) -> Response:
    """Granian sends a list at once, and streams anything else, which costs far more."""
    response.direct_passthrough |= response.is_sequence
    return response


def _protection(admission: Admission) -> Callable[[Response], Response]:
    def policy(frame_ancestors: tuple[str, ...] = (), form_actions: tuple[str, ...] = ()) -> str:
        return (
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src blob: data:; connect-src 'self'; "
            f"base-uri 'none'; form-action {' '.join((SELF, *form_actions))}; "
            f"frame-ancestors {' '.join(frame_ancestors) or NONE}"
        )

    strict, embeddable = policy(), policy(admission.frame_ancestors, admission.form_actions)

    def protect(response: Response) -> Response:
        headers = response.headers
        headers.add("X-Content-Type-Options", "nosniff")
        if "Cache-Control" not in headers:
            headers.add("Cache-Control", "no-store")
        if request.blueprint != "api":
            headers.add("Content-Security-Policy", embeddable if request.endpoint == "page" else strict)
            headers.add("Referrer-Policy", "no-referrer")
            headers.add("X-Robots-Tag", "noindex")
        return response

    return protect
