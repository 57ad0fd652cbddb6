"""The payment ledger, proofs of erased completions, and the incidents that a watching sync saw."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "recruit_ledger",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("payee", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("as_bonus", sa.Boolean(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("cost", sa.BigInteger(), nullable=False),
        sa.Column("baseline", sa.Integer(), nullable=False),
        sa.Column("listing", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.CheckConstraint(
            "kind IN ('places', 'reward', 'bonus', 'stranded', 'floor')", name=op.f("ck_recruit_ledger_kind")
        ),
        sa.CheckConstraint(
            "state IN ('planned', 'sending', 'unknown', 'accepted', 'paid', 'failed', 'held', 'cleared')",
            name=op.f("ck_recruit_ledger_state"),
        ),
        sa.CheckConstraint("amount >= 0 AND cost >= 0", name=op.f("ck_recruit_ledger_amounts")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_recruit_ledger")),
    )
    op.create_table(
        "recruit_completions",
        sa.Column("payee", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("payee", name=op.f("pk_recruit_completions")),
    )
    op.create_table(
        "recruit_incidents",
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("ended_at", sa.Double(), nullable=False),
        sa.Column("is_outage", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("started_at", name=op.f("pk_recruit_incidents")),
    )
