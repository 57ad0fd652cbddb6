"""The text of every file that is written, with the user's words quoted for the program that reads it."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from retouchlab_server.deploying.deployment import Deployment
from retouchlab_server.web.serving import LOOPBACK

MARK = "Written by `retouchlab deploy`"


def _unit_word(word: object) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", str(word)).replace("%", "%%") + '"'


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals["mark"] = MARK
_TEMPLATES.filters.update(
    word=_unit_word,
    argument=lambda word: _unit_word(word).replace("$", "$$"),  # Only a command line has variables.
    compose=lambda word: json.dumps(str(word), ensure_ascii=False).replace("$", "$$"),
)


def render(template: str, **values: object) -> str:
    """One of the templates, filled in."""
    return _TEMPLATES.get_template(template).render(values)


def units(study: Deployment) -> dict[str, str]:
    """The study's systemd units, by file name."""
    templates = {"service": "server.service", "backup.service": "backup.service", "backup.timer": "backup.timer"}
    if study.watch:
        templates["watch.service"] = "watch.service"
    return {f"{study.name}.{ending}": render(template, study=study) for ending, template in templates.items()}


def sites(studies: Iterable[Deployment], upstream: str = LOOPBACK) -> str:
    """Caddy's site for each name. Studies may share one, under different paths."""
    ordered = sorted(studies, key=lambda study: (study.host, -len(study.prefix), study.prefix))
    hosts = {host: list(found) for host, found in groupby(ordered, lambda each: each.host)}
    return render("sites.caddy", hosts=hosts, upstream=upstream)


def credentials(values: Mapping[str, str], earlier: str, lasting: Collection[str]) -> str:
    """An environment file for systemd. The `lasting` names keep their `earlier` values until others are given."""
    lines = {name: line for line in earlier.splitlines() if (name := line.partition("=")[0]) in lasting}
    for name, value in values.items():
        lines[name] = name + '="' + re.sub(r'["\\`$]', r"\\\g<0>", value) + '"'
    return "\n".join([f"# {MARK}.", *lines.values(), ""])
