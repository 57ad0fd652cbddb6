"""Studies of any design, how photos were prepared, ended logins, and returns that are no withdrawals."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

NO_ROWID = {"sqlite_with_rowid": False}
DROP_TRIGGER = {
    "sqlite": "DROP TRIGGER responses_append_only",
    "postgresql": "DROP TRIGGER responses_append_only ON responses",
}
CREATE_TRIGGER = {
    "sqlite": "CREATE TRIGGER responses_append_only BEFORE UPDATE ON responses "
    "BEGIN SELECT RAISE(ABORT, 'responses are append-only'); END",
    "postgresql": "CREATE TRIGGER responses_append_only BEFORE UPDATE ON responses "
    "FOR EACH ROW EXECUTE FUNCTION refuse_response_update()",
}


def upgrade() -> None:
    op.create_table(
        "recruit_explained_returns",
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_recruit_explained_returns")),
    )
    op.create_table(
        "logouts",
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("login", name=op.f("pk_logouts")),
    )
    op.add_column("study", sa.Column("max_side", sa.Integer()))
    op.add_column("study", sa.Column("regions", sa.Text()))
    op.add_column("sessions", sa.Column("arm", sa.Text()))
    op.add_column("sessions", sa.Column("answers_before", sa.JSON()))
    # Adding pairs could record a half-copied photo as whole. Without its time, a photo is checked by its content.
    op.execute(
        "UPDATE files SET modified_ns = 0 WHERE substr(path, 1, 7) = 'photos/' "
        "AND EXISTS (SELECT 1 FROM events WHERE action = 'add pairs')"
    )
    _upgrade_pairs()
    _upgrade_places()
    _upgrade_steps()
    _upgrade_responses()


def _upgrade_pairs() -> None:
    op.add_column("pairs", sa.Column("person", sa.Integer()))
    op.add_column("pairs", sa.Column("subject_notes", sa.Text()))
    _add_json("pairs", columns="'{}'")
    with op.batch_alter_table("pairs") as pairs:
        pairs.alter_column("columns", nullable=False)
        pairs.alter_column("before", nullable=True)
        pairs.alter_column("before_stimulus", nullable=True)


def _upgrade_places() -> None:
    op.add_column("places", sa.Column("arm", sa.Text()))
    _add_json("places", trials="'[' || replace(CAST(pair_ids AS TEXT), ',', '],[') || ']'")  # [1, 2] to [[1], [2]]
    with op.batch_alter_table("places") as places:
        places.alter_column("trials", nullable=False)
        places.drop_column("pair_ids")


def _upgrade_steps() -> None:
    _add_json("steps", expected="""'{"rating": [' || instructed_rating || ', ' || instructed_rating || ']}'""")
    with op.batch_alter_table("steps", table_kwargs=NO_ROWID) as steps:
        steps.drop_constraint(op.f("ck_steps_instruction"), type_="check")
        steps.drop_constraint(op.f("ck_steps_kind"), type_="check")
        steps.drop_column("instructed_rating")
        steps.add_column(sa.Column("second_pair_id", sa.Integer()))
        steps.create_foreign_key(op.f("fk_steps_second_pair_id"), "pairs", ["second_pair_id"], ["id"])
        steps.create_check_constraint(
            op.f("ck_steps_kind"), "kind IN ('calibration', 'practice', 'rating', 'repeat', 'check', 'gold')"
        )


def _upgrade_responses() -> None:
    dialect = op.get_bind().dialect.name
    op.execute(DROP_TRIGGER[dialect])
    _add_json(
        "responses",
        answers="""coalesce('{"rating": ' || rating || '}', '{}')""",
        trace="""'{"toggle_ms": ' || CAST(toggle_ms AS TEXT) || '}'""",
    )
    with op.batch_alter_table("responses", table_kwargs=NO_ROWID) as responses:
        responses.drop_constraint(op.f("ck_responses_both_seen"), type_="check")
        for name in ("rating", "toggles", "toggle_ms"):
            responses.drop_column(name)
        for name in ("answers", "trace"):
            responses.alter_column(name, nullable=False)
        responses.create_check_constraint(op.f("ck_responses_time"), "response_ms >= 0")
    op.execute(CREATE_TRIGGER[dialect])


def _add_json(table: str, **expressions: str) -> None:
    """Add columns, and fill them with JSON that is put together as text, so that every number keeps its digits."""
    as_json = "{}" if op.get_bind().dialect.name == "sqlite" else "CAST({} AS JSON)"
    for name in expressions:
        op.add_column(table, sa.Column(name, sa.JSON()))
    values = ", ".join(f'"{name}" = {as_json.format(text)}' for name, text in expressions.items())
    op.get_bind().exec_driver_sql(f"UPDATE {table} SET {values}")
