"""The dashboard's login: the study's secret is traded for a Flask session, and Flask-WTF guards the forms."""

import secrets
import time

from flask import Flask, Request, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import CSRFProtect
from sqlalchemy import delete
from sqlalchemy.orm import Mapped, mapped_column

from retouchlab_server.storage.models import Base
from retouchlab_server.study import Study
from retouchlab_server.study.keys import same_secret

LOGIN_SECONDS = 12 * 3600


class Logout(Base):
    """A login that was ended before it expired. Listing these, and not the logins, lets one log in on a full disk."""

    __tablename__ = "logouts"

    login: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[float]


class Login:
    """Changing the secret in secrets.json logs everybody out."""

    def __init__(self, app: Flask, study: Study) -> None:
        self._study = study
        app.session_interface = _DashboardCookie()
        app.config.update(
            SECRET_KEY=study.keys.derive(f"login:{study.keys.dashboard}"),
            SESSION_COOKIE_NAME=f"retouchlab-{study.fingerprint}",  # Cookies ignore ports.
            SESSION_COOKIE_SAMESITE="Strict",
            WTF_CSRF_CHECK_DEFAULT=False,  # Participants have no cookie, and so no forms to forge.
            WTF_CSRF_TIME_LIMIT=None,  # A form lasts as long as its login.
            WTF_CSRF_SSL_STRICT=False,  # Our pages send no referrer.
        )
        self.check_form = CSRFProtect(app).protect

    def log_in(self, secret: str) -> bool:
        """Log this browser in if the secret is right. A login that holds is kept, with the forms of its other tabs."""
        is_right = same_secret(secret.strip(), self._study.keys.dashboard)
        if is_right and not self.is_logged_in():
            session.clear()
            session.update(login=secrets.token_urlsafe(), expires_at=time.time() + LOGIN_SECONDS)
        return is_right

    def is_logged_in(self) -> bool:
        if session.get("expires_at", 0) < time.time():
            return False
        with self._study.database.read() as db:
            return db.get(Logout, session["login"]) is None

    def log_out(self) -> None:
        """End this login for every copy of its cookie, in every process."""
        with self._study.database.write() as db:
            db.execute(delete(Logout).where(Logout.expires_at < time.time()))
            db.merge(Logout(login=session["login"], expires_at=session["expires_at"]))
        session.clear()


class _DashboardCookie(SecureCookieSessionInterface):
    """Flask's session, for the dashboard alone, behind a proxy whose path prefix we do not know."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return super().open_session(app, request) if request.path.startswith("/dashboard/") else None

    def get_cookie_path(self, app: Flask) -> None:  # type: ignore[override]
        """With no path, a cookie keeps to the folder that set it."""

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.headers.get("X-Forwarded-Proto") == "https"
