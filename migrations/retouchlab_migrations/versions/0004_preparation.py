"""Whom to measure in each pair, and how a study's photos were prepared."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("pairs", sa.Column("person", sa.Integer()))
    op.add_column("pairs", sa.Column("subject_notes", sa.Text()))
    op.add_column("study", sa.Column("max_side", sa.Integer()))
    op.add_column("study", sa.Column("regions", sa.Text()))
    # Adding pairs could record a half-copied photo as whole. Without its time, a photo is checked by its content.
    op.execute(
        "UPDATE files SET modified_ns = 0 WHERE substr(path, 1, 7) = 'photos/' "
        "AND EXISTS (SELECT 1 FROM events WHERE action = 'add pairs')"
    )
