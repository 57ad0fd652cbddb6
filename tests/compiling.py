"""A real process opens one study. Ours open thousands, and would compile the same things again for each."""

from functools import cache

import typer.testing
from flask import Flask
from jinja2 import MemcachedBytecodeCache
from sqlalchemy.engine.default import DefaultDialect

from retouchlab_server.storage.database import ENGINE_OPTIONS


class _Memory(dict):
    set = dict.__setitem__


def compile_once():
    """The command line, the pages' templates and the SQL."""
    typer.testing._get_command = cache(typer.main.get_command)
    Flask.jinja_options = {"bytecode_cache": MemcachedBytecodeCache(_Memory())}
    ENGINE_OPTIONS["execution_options"] = {"compiled_cache": {}}
    # Compiled SQL is filed under its engine's own dialect object, so two of one kind must count as the same.
    DefaultDialect.__eq__ = lambda dialect, other: type(dialect) is type(other)
    DefaultDialect.__hash__ = lambda dialect: hash(type(dialect))
