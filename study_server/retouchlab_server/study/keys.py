"""The study's generated secrets, and everything that is signed with them."""

import dataclasses
import hashlib
import hmac
import json
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from itsdangerous import BadData, Signer

from retouchlab_inputs.errors import InputError

SECRETS_FILE = "secrets.json"


def new_secret() -> str:
    """256 random bits, as text."""
    return secrets.token_urlsafe(32)


@dataclass(frozen=True, repr=False)
class Keys:
    """`signing` signs tokens and codes, `dashboard` is the researcher's password, `identity` hashes platform ids."""

    signing: str = field(default_factory=new_secret)
    dashboard: str = field(default_factory=new_secret)
    identity: str = field(default_factory=new_secret)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The keys in a study's folder."""
        path = folder / SECRETS_FILE
        try:
            stored = json.loads(path.read_bytes())
            values = {key.name: stored[key.name] for key in dataclasses.fields(cls)}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is missing or unreadable. Restore it from a copy of the study.") from error
        for name, value in values.items():
            if not isinstance(value, str) or len(value) < 20:
                raise InputError(f"{path}: the {name} secret must be at least 20 random characters.")
        return cls(**values)

    def write(self, folder: Path) -> None:
        """Save the keys in a file that only its owner can read."""
        partial = (folder / SECRETS_FILE).with_suffix(".partial")
        partial.touch(mode=0o600)
        partial.write_text(json.dumps(dataclasses.asdict(self), indent=2) + "\n", encoding="utf-8")
        partial.replace(folder / SECRETS_FILE)

    def derive(self, purpose: str) -> str:
        """A secret for one purpose, from which no other can be worked out."""
        return _keyed_hash(self.signing, purpose)

    @property
    def fingerprint(self) -> str:
        """A public name for the study."""
        return self.derive("fingerprint")[:16]

    @property
    def preview(self) -> str:
        """The secret in the researcher's preview link."""
        return self.derive("preview")[:24]

    def person_key(self, person: str) -> str:
        """What stands for a platform id, whatever its letter case."""
        return _keyed_hash(self.identity, person.strip().casefold())

    def erased_name(self, person: str) -> str:
        """What stands for an erased person's id. It is not the hash that their session had, which is to go as well."""
        return self.person_key(f"erased\n{person}")

    def payee(self, person: str) -> str:
        """A person's name in the payment ledger. Unlike `person_key`, it survives the destruction of ids."""
        return _keyed_hash(self.derive("recruiting"), f"ledger\npayee\n{person.strip().casefold()}")[:32]

    def token(self, observer: str) -> str:
        """What a browser shows to prove that a session is its own."""
        return self._signer.sign(observer).decode()

    def observer_of(self, token: str) -> str | None:
        """The observer whose token this is, or None if it is not genuine."""
        try:
            return self._signer.unsign(token).decode()
        except BadData:
            return None

    @cached_property
    def _signer(self) -> Signer:
        return Signer(self.derive("token"), key_derivation="none", digest_method=hashlib.sha256)


def same_secret(given: str, expected: str) -> bool:
    """Compare in constant time."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def _keyed_hash(key: str, message: str) -> str:
    return hmac.new(key.encode(), message.encode(), "sha256").hexdigest()
