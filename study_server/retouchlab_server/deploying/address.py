"""A study's public address, as people type it."""

import re
from urllib.parse import urlsplit

import idna

from retouchlab_inputs.errors import InputError

EXAMPLE = "Give a name such as study.example.org, or lab.example.org/faces."
PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa")
# A study at the root of the same name answers at these.
RESERVED_PATHS = ("api", "dashboard", "health", "plugins", "static", "stimuli")


def public_address(typed: str) -> str:
    """The https:// address, with the name in ASCII and no final slash."""
    refusal = f"--domain {typed} cannot be used:"
    try:
        parts = urlsplit(f"//{re.sub('(?i)^https?://', '', typed.strip())}")
        host = idna.encode((parts.hostname or "").removesuffix("."), uts46=True, std3_rules=True).decode()
        port = parts.port
    except ValueError as error:
        raise InputError(f"{refusal} it is not a domain name. {EXAMPLE}") from error
    path = parts.path.rstrip("/")
    if "." not in host or host.rpartition(".")[2].isdigit() or host.endswith(PRIVATE_ENDINGS):
        raise InputError(f"{refusal} a certificate needs a public name. {EXAMPLE}")
    if port not in (None, 443) or "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{refusal} leave out any port, user name or query. {EXAMPLE}")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", path, re.ASCII):
        raise InputError(f"{refusal} the part after the name may hold only a to z, digits, dots, - and _.")
    if path and path.split("/")[1].lower() in RESERVED_PATHS:
        raise InputError(f"{refusal} retouchlab uses {path} itself. Choose another word.")
    return f"https://{host}{path}"
