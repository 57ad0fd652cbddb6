"""Migrations, backups, and the move to PostgreSQL."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing as closed_after

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import CheckConstraint, inspect, text

import retouchlab_server.recruiting.tables  # noqa: F401
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage import schema
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Base
from retouchlab_server.study import Study
from retouchlab_server.web.serving import prepare_apart
from tests.server.helpers import SHORT, Participant, edit_settings, make_study

NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{newest}"

def upgrade():
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("sessions", recreate=recreate) as table:
        table.add_column(sa.Column("later", sa.Integer))
    {then}
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Pretend that a later version, with one more revision, has been installed."""

    def release(then="pass"):
        scripts = shutil.copytree(schema.SCRIPTS, tmp_path / "scripts")
        revision = NEXT_REVISION.format(newest=schema.known_revisions()[-1], then=then)
        (scripts / "versions" / "9000_later.py").write_text(revision)
        monkeypatch.setattr(schema, "SCRIPTS", scripts)

    return release


def test_a_new_sqlite_database_is_what_the_revisions_make(tmp_path):
    def dump(database):
        database.close()
        with closed_after(sqlite3.connect(database.path)) as connection:
            # Alembic writes a rebuilt table's constraints in no fixed order.
            return [sorted(line.strip(" ,") for line in each.splitlines()) for each in connection.iterdump()]

    (tmp_path / "revised.db").touch()
    schema.migrate(revised := Database(tmp_path / "revised.db"))
    assert dump(schema.new_sqlite(tmp_path / "new.db")) == dump(revised)


def test_the_revisions_make_exactly_the_models_tables(study):
    with study.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Base.metadata) == []
        for table in Base.metadata.tables.values():
            made = {check["name"]: check["sqltext"] for check in inspect(connection).get_check_constraints(table.name)}
            checks = {
                check.name: str(check.sqltext) for check in table.constraints if isinstance(check, CheckConstraint)
            }
            assert made == checks if study.database.path else made.keys() == checks.keys()


def test_revisions_are_numbered_in_their_order():
    chain = [script.revision for script in ScriptDirectory(str(schema.SCRIPTS)).walk_revisions()]
    assert chain[::-1] == schema.known_revisions()


def test_a_migration_keeps_every_rating_and_runs_once_after_a_backup(study, client, release):
    Participant(client, "ann").complete()
    backups_before = set(study.folder.glob("backups/*"))
    release()
    with ThreadPoolExecutor(3) as threads:
        for opened in threads.map(Study.open, [study.folder] * 3):
            with opened:
                assert (schema.revision_of(opened.database), len(opened.ratings())) == ("9000", 8)
    if study.database.path:
        (backup,) = set(study.folder.glob("backups/*")) - backups_before
        with closed_after(sqlite3.connect(backup)) as old:
            assert old.execute("SELECT count(*), version_num < '9000' FROM responses, alembic_version").fetchone() == (
                10,
                1,
            )


def test_a_migration_that_fails_changes_nothing(study, release):
    release(then="1 / 0")
    with pytest.raises(ZeroDivisionError):
        Study.open(study.folder)
    assert "later" not in {column["name"] for column in inspect(study.database.engine).get_columns("sessions")}


def test_a_database_from_a_newer_version_is_refused(study, run):
    with study.database.write() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    outcome = run("status", study.folder)
    assert (outcome.exit_code, "newer retouchlab" in outcome.stderr) == (2, True)


@pytest.mark.parametrize("name", ["study.sqlite", "secrets.json", "study.toml"])
@pytest.mark.parametrize("content", [None, b"", b"{ damaged " * 200], ids=["missing", "empty", "damaged"])
def test_a_missing_or_damaged_file_is_named(sqlite_study, run, name, content):
    sqlite_study.database.close()
    (sqlite_study.folder / name).unlink()
    if content is not None:
        (sqlite_study.folder / name).write_bytes(content)
    outcome = run("status", sqlite_study.folder)
    assert (outcome.exit_code, name in outcome.stderr) == (2, True)
    assert (sqlite_study.folder / name).exists() == (content is not None)


def test_a_backup_made_while_serving_is_a_whole_study(study, client, run, start, tmp_path):
    Participant(client, "ann").complete()
    bob = Participant(client, "bob").begin()
    with ThreadPoolExecutor(1) as thread:
        thread.map(lambda step: bob.save([step]), bob.steps)
        assert run("backup", study.folder, "--out", tmp_path / "copy").exit_code == 0
    with Study.open(tmp_path / "copy") as copy:
        assert copy.database.path
        assert copy.ratings().equals(study.ratings())
        bob.client = start(copy)
        saved = bob.session().json()["saved"]
        assert saved == list(range(1, len(saved) + 1))
        bob.complete()
        assert (len(copy.ratings()), len(study.ratings())) == (16, 8)


def test_a_study_moves_to_postgresql_with_everything_in_it(sqlite_study, start, postgres_url, monkeypatch):
    old_server = start(sqlite_study)
    Participant(old_server, "ann").complete()
    bob, before = Participant(old_server, "bob").begin(), sqlite_study.ratings()
    monkeypatch.setenv("RETOUCHLAB_DATABASE_URL", postgres_url)
    prepare_apart(sqlite_study.folder, "http://localhost")
    with Study.open(sqlite_study.folder) as moved:
        assert moved.database.path is None
        assert moved.ratings().equals(before)
        assert bob.save(bob.steps).status_code == 503
        bob.client = start(moved)
        bob.complete()
        Participant(bob.client, "cy").complete()
        assert len(moved.ratings()) == 24
    monkeypatch.delenv("RETOUCHLAB_DATABASE_URL")
    with pytest.raises(InputError, match="moved to PostgreSQL"):
        Study.open(sqlite_study.folder)


@pytest.mark.parametrize("command", ["links", "status", "analyze", "backup", "pause"])
def test_no_other_command_than_serve_moves_a_study(sqlite_study, postgres_url, run, monkeypatch, command):
    monkeypatch.setenv("RETOUCHLAB_DATABASE_URL", postgres_url)
    outcome = run(command, sqlite_study.folder)
    assert (outcome.exit_code, "retouchlab serve" in outcome.stderr) == (2, True)
    with closed_after(Database(postgres_url)) as untouched:
        assert inspect(untouched.engine).get_table_names() == []
    monkeypatch.delenv("RETOUCHLAB_DATABASE_URL")
    assert run("status", sqlite_study.folder).exit_code == 0


def test_two_studies_cannot_share_a_database(sqlite_study, postgres_url, tmp_path):
    with make_study(tmp_path / "first", **SHORT, database_url=postgres_url):
        edit_settings(sqlite_study, database_url=postgres_url)
        with pytest.raises(InputError, match="holds another study"):
            Study.open(sqlite_study.folder)
        with pytest.raises(InputError, match="holds another study"):
            make_study(tmp_path / "second", database_url=postgres_url)
    assert (sqlite_study.folder / "study.sqlite").exists()
    assert not (tmp_path / "second").exists()


def test_a_server_survives_losing_its_postgresql_connections(tmp_path, postgres_url, start):
    with make_study(tmp_path / "study", **SHORT, database_url=postgres_url) as study:
        ann = Participant(start(study), "ann").begin()
        with study.database.read() as db:
            others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            assert db.execute(text(f"SELECT pg_terminate_backend(pid, 5000) {others}")).all()
        assert ann.complete().exit["code"]
