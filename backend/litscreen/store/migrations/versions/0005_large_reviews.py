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
    for name, column, condition in (
        ("ix_tasks_queue", "rank_score", "rank_score IS NOT NULL"),
        ("ix_tasks_unplaced", "id", "rank_row_id IS NULL"),
        ("ix_tasks_imported", "id", "imported IS NOT NULL"),
        ("ix_tasks_annotated", "annotation_count", "annotation_count > 0"),
    ):
        where = sa.text(condition)
        columns = ["project_key", column]
        op.create_index(name, "tasks", columns, sqlite_where=where, postgresql_where=where)
