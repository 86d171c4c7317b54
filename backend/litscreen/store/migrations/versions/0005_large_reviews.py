"""What lets a round leave most of a large review alone."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("projects", sa.Column("read_at", sa.DateTime()))
    op.execute("UPDATE projects SET read_at = read_until")
    texts = sa.Column("text_revision", sa.Text(), nullable=False, server_default="")
    op.add_column("projects", texts)
    op.create_index("ix_tasks_queue", "tasks", ["project_key", "rank_score"])
