"""The dashboard's lock: the study's secret is traded for a signed cookie, and every form repeats a value from it."""

import secrets

from flask import Response, request
from itsdangerous import BadData, TimestampSigner

from retouchlab_server.keys import same_secret
from retouchlab_server.study import Study

LOGIN_SECONDS = 12 * 3600


class Login:
    """Changing the secret in secrets.json logs everybody out."""

    def __init__(self, study: Study) -> None:
        self._secret = study.keys.dashboard
        self._signer = TimestampSigner(study.keys.derive(f"login:{self._secret}"))
        # Cookies ignore ports, so studies on one host need different names.
        self._cookie = f"retouchlab-{study.fingerprint}"

    def accepts(self, secret: str) -> bool:
        return same_secret(secret.strip(), self._secret)

    def grant(self, response: Response) -> None:
        """Log this browser in. With no path, the cookie keeps to the dashboard's own, under any prefix."""
        value = self._signer.sign(secrets.token_urlsafe(24)).decode()
        is_https = request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(self._cookie, value, path=None, httponly=True, samesite="Strict", secure=is_https)

    def revoke(self, response: Response) -> None:
        response.delete_cookie(self._cookie, path=None)

    def form_token(self) -> str | None:
        """The value that this browser's forms must carry, or None if it is not logged in."""
        try:
            return self._signer.unsign(request.cookies.get(self._cookie, ""), max_age=LOGIN_SECONDS).decode()
        except BadData:
            return None
