"""The study, its pairs and places, sessions and their responses."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

APPEND_ONLY = {
    "sqlite": [
        "CREATE TRIGGER responses_append_only BEFORE UPDATE ON responses "
        "BEGIN SELECT RAISE(ABORT, 'responses are append-only'); END"
    ],
    "postgresql": [
        "CREATE FUNCTION refuse_response_update() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE EXCEPTION 'responses are append-only'; END $$",
        "CREATE TRIGGER responses_append_only BEFORE UPDATE ON responses "
        "FOR EACH ROW EXECUTE FUNCTION refuse_response_update()",
    ],
}


def upgrade() -> None:
    op.create_table(
        "barred",
        sa.Column("person_key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("person_key", name=op.f("pk_barred")),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
    )
    op.create_table(
        "files",
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("modified_ns", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("path", name=op.f("pk_files")),
    )
    op.create_table(
        "places",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("pair_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_places")),
    )
    op.create_table(
        "study",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("launch_settings", sa.JSON(), nullable=False),
        sa.Column("requested_protocol", sa.JSON(), nullable=False),
        sa.Column("planned_quota", sa.Integer(), nullable=False),
        sa.Column("ids_destroyed_at", sa.Double(), nullable=True),
        sa.CheckConstraint("state IN ('open', 'paused', 'closed')", name=op.f("ck_study_state")),
        sa.CheckConstraint("id = 1", name=op.f("ck_study_single_row")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_study")),
    )
    op.create_table(
        "texts",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("markdown", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_texts")),
    )
    op.create_table(
        "pairs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("group_name", sa.Text(), nullable=True),
        sa.Column("before", sa.Text(), nullable=False),
        sa.Column("after", sa.Text(), nullable=False),
        sa.Column("mask", sa.Text(), nullable=True),
        sa.Column("before_stimulus", sa.Text(), nullable=False),
        sa.Column("after_stimulus", sa.Text(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("change", sa.Double(), nullable=True),
        sa.Column("rated", sa.Boolean(), nullable=False),
        sa.Column("calibrates", sa.Boolean(), nullable=False),
        sa.Column("anchor", sa.Boolean(), nullable=False),
        sa.Column("retired_at", sa.Double(), nullable=True),
        sa.Column("retired_reason", sa.Text(), nullable=True),
        sa.CheckConstraint("(retired_at IS NULL) = (retired_reason IS NULL)", name=op.f("ck_pairs_retirement")),
        sa.CheckConstraint("width > 0 AND height > 0", name=op.f("ck_pairs_size")),
        sa.ForeignKeyConstraint(["after"], ["files.path"], name=op.f("fk_pairs_after")),
        sa.ForeignKeyConstraint(["after_stimulus"], ["files.path"], name=op.f("fk_pairs_after_stimulus")),
        sa.ForeignKeyConstraint(["before"], ["files.path"], name=op.f("fk_pairs_before")),
        sa.ForeignKeyConstraint(["before_stimulus"], ["files.path"], name=op.f("fk_pairs_before_stimulus")),
        sa.ForeignKeyConstraint(["mask"], ["files.path"], name=op.f("fk_pairs_mask")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pairs")),
        sa.UniqueConstraint("item", name=op.f("uq_pairs_item")),
    )
    op.create_index(op.f("ix_pairs_calibrates"), "pairs", ["calibrates"], unique=False)
    op.create_table(
        "sessions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("observer", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("person_key", sa.Text(), nullable=True),
        sa.Column("attempt", sa.Text(), nullable=True),
        sa.Column("batch", sa.Text(), nullable=True),
        sa.Column("verified", sa.Boolean(), nullable=False),
        sa.Column("browser_key", sa.Text(), nullable=True),
        sa.Column("preview", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("place_id", sa.Integer(), nullable=True),
        sa.Column("held_place_id", sa.Integer(), nullable=True),
        sa.Column("replaced", sa.Boolean(), nullable=False),
        sa.Column("n_calibration", sa.Integer(), nullable=False),
        sa.Column("n_steps", sa.Integer(), nullable=False),
        sa.Column("consent", sa.Text(), nullable=False),
        sa.Column("instructions", sa.Text(), nullable=False),
        sa.Column("window_width", sa.Integer(), nullable=False),
        sa.Column("window_height", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("last_seen_at", sa.Double(), nullable=False),
        sa.Column("completed_at", sa.Double(), nullable=True),
        sa.Column("answered_at", sa.Double(), nullable=True),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.CheckConstraint(
            "held_place_id IS NULL OR (NOT preview AND status IN ('active', 'completed'))",
            name=op.f("ck_sessions_lease"),
        ),
        sa.CheckConstraint("status <> 'completed' OR completed_at IS NOT NULL", name=op.f("ck_sessions_completion")),
        sa.CheckConstraint("status IN ('active', 'completed', 'quit', 'withdrawn')", name=op.f("ck_sessions_status")),
        sa.ForeignKeyConstraint(["consent"], ["texts.sha256"], name=op.f("fk_sessions_consent")),
        sa.ForeignKeyConstraint(["held_place_id"], ["places.id"], name=op.f("fk_sessions_held_place_id")),
        sa.ForeignKeyConstraint(["instructions"], ["texts.sha256"], name=op.f("fk_sessions_instructions")),
        sa.ForeignKeyConstraint(["place_id"], ["places.id"], name=op.f("fk_sessions_place_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sessions")),
        sa.UniqueConstraint("held_place_id", name=op.f("uq_sessions_held_place_id")),
        sa.UniqueConstraint("observer", name=op.f("uq_sessions_observer")),
        sa.UniqueConstraint("person_key", name=op.f("uq_sessions_person_key")),
    )
    op.create_index(op.f("ix_sessions_place_id"), "sessions", ["place_id"], unique=False)
    op.create_index(op.f("ix_sessions_status"), "sessions", ["status"], unique=False)
    op.create_table(
        "steps",
        sa.Column("session_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("before_first", sa.Boolean(), nullable=False),
        sa.Column("instructed_rating", sa.Integer(), nullable=True),
        sa.CheckConstraint("(kind = 'check') = (instructed_rating IS NOT NULL)", name=op.f("ck_steps_instruction")),
        sa.CheckConstraint("kind IN ('calibration', 'rating', 'repeat', 'check')", name=op.f("ck_steps_kind")),
        sa.ForeignKeyConstraint(["pair_id"], ["pairs.id"], name=op.f("fk_steps_pair_id")),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], name=op.f("fk_steps_session_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("session_id", "position", name=op.f("pk_steps")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "responses",
        sa.Column("session_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("rating", sa.Integer(), nullable=True),
        sa.Column("response_ms", sa.Double(), nullable=False),
        sa.Column("toggles", sa.Integer(), nullable=False),
        sa.Column("toggle_ms", sa.JSON(), nullable=False),
        sa.Column("drawn_width", sa.Double(), nullable=False),
        sa.Column("drawn_height", sa.Double(), nullable=False),
        sa.Column("pixel_ratio", sa.Double(), nullable=False),
        sa.Column("focus_losses", sa.Integer(), nullable=False),
        sa.Column("unfocused_ms", sa.Double(), nullable=False),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.CheckConstraint("toggles >= 1 AND response_ms >= 0", name=op.f("ck_responses_both_seen")),
        sa.ForeignKeyConstraint(
            ["session_id", "position"],
            ["steps.session_id", "steps.position"],
            name=op.f("fk_responses_session_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "position", name=op.f("pk_responses")),
        sqlite_with_rowid=False,
    )
    for statement in APPEND_ONLY[op.get_bind().dialect.name]:
        op.execute(statement)
