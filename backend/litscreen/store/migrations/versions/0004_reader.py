"""A language model's answers, and the tokens that it has used."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    tokens = sa.Column("reader_tokens", sa.BigInteger(), nullable=False, server_default="0")
    op.add_column("projects", tokens)
    op.create_table(
        "readings",
        sa.Column("checklist", sa.Text(), primary_key=True),
        sa.Column("content_hash", sa.Text(), primary_key=True),
        sa.Column("reading", sa.Text()),
        sa.Column("failures", sa.BigInteger(), nullable=False),
        sa.Column("fault", sa.Text(), nullable=False),
    )
