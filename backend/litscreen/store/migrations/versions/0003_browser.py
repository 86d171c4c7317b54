"""People sign in, uploads wait for their review, and merged records keep their copies."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("sign_ins", sa.Column("person", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "copies",
        sa.Column("project_key", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("position", sa.BigInteger(), primary_key=True),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["project_key"], ["projects.key"], ondelete="CASCADE"),
    )
    kinds = {
        sa.Text: ("owner", "state", "failure"),
        sa.JSON: ("form", "preview", "result"),
        sa.BigInteger: ("revision", "previewed", "attempts", "done", "total"),
        sa.DateTime: ("changed_at",),
    }
    op.create_table(
        "submissions",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("adds_to", sa.BigInteger()),
        *(sa.Column(name, kind(), nullable=False) for kind in kinds for name in kinds[kind]),
    )
