"""The review log takes the place of the tables of votes, rounds and events."""

import json

import sqlalchemy as sa
from alembic import op

from litscreen.store.migrations.first_log import first_log

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "log",
        sa.Column("project_key", sa.Text(), primary_key=True),
        sa.Column("position", sa.BigInteger(), primary_key=True),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["project_key"], ["projects.key"], ondelete="CASCADE"),
    )
    op.create_table(
        "heard",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("project_key", sa.Text(), nullable=False, index=True),
        sa.Column("task_id", sa.BigInteger()),
        sa.Column("annotation_id", sa.BigInteger()),
        sa.Column("annotation", sa.JSON(none_as_null=True)),
        sa.ForeignKeyConstraint(["project_key"], ["projects.key"], ondelete="CASCADE"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
    )
    for table, name, kind, default in (
        ("projects", "log_length", sa.BigInteger(), "0"),
        ("projects", "stop_checked", sa.BigInteger(), "0"),
        ("projects", "seen_settings", sa.JSON(), "{}"),
        ("projects", "conflicts_key", sa.Text(), ""),
        ("tasks", "finished_by", sa.BigInteger(), "0"),
        ("tasks", "overlap", sa.BigInteger(), "0"),
        ("tasks", "is_labeled", sa.Boolean(), sa.false()),
        ("tasks", "tells_of_stop", sa.Boolean(), sa.false()),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    _write_logs(op.get_bind())
    for table in ("votes", "deleted_votes", "rounds", "events"):
        op.drop_table(table)
    # Not in Alembic's batch mode: on SQLite, that would delete whatever refers to a project.
    op.drop_column("projects", "history_lost")
    for name in ("offered", "drawn", "probability_when_drawn", "priority"):
        op.drop_column("tasks", name)


def _write_logs(connection: sa.Connection) -> None:
    schema = sa.MetaData()
    schema.reflect(connection)
    tables = schema.tables
    for project in connection.execute(sa.select(tables["projects"])).all():

        def rows(name: str, key: str = project.key) -> list[sa.Row]:
            query = sa.select(tables[name]).filter_by(project_key=key)
            return list(connection.execute(query.order_by(tables[name].c.id)))

        entries = first_log(project, rows)
        logged = [
            {"project_key": project.key, "position": position, "entry": json.dumps(entry)}
            for position, entry in enumerate(entries)
        ]
        deleted = [
            {"project_key": project.key, "annotation_id": row.id} for row in rows("deleted_votes")
        ]
        for name, new in (("log", logged), ("heard", deleted)):
            if new:
                connection.execute(sa.insert(tables[name]), new)
        seen = {"show_collab_predictions": project.stored_settings.get("mode") != "blind"}
        connection.execute(
            sa.update(tables["projects"])
            .filter_by(key=project.key)
            # Without `read_with`, the next round reads every task for the new columns.
            .values(
                log_length=len(entries), stop_checked=len(entries), seen_settings=seen, read_with=""
            )
        )
