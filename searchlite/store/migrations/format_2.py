"""From format 1 to 2. It spells its tables out, since schema.py will move on."""

from collections.abc import Iterator
from contextlib import contextmanager

from alembic.migration import MigrationContext
from alembic.operations import BatchOperations, Operations
from sqlalchemy import Boolean, Column, Connection, ForeignKey, Integer, LargeBinary

from searchlite import paths


def upgrade(connection: Connection) -> None:
    op = Operations(MigrationContext.configure(connection))
    _remember_folders(op)
    _follow_captions(op)


def _remember_folders(op: Operations) -> None:
    run = op.get_bind().exec_driver_sql
    op.create_table("labelled_folders", Column("path", LargeBinary, primary_key=True))
    run("INSERT INTO labelled_folders SELECT path FROM roots WHERE labelled")
    with op.batch_alter_table("roots", recreate="always") as roots:
        roots.drop_column("labelled")
    op.create_table(
        "folders",
        Column("path", LargeBinary, primary_key=True),
        Column("inode", LargeBinary, nullable=False),
        Column("mounted", Boolean, nullable=False),
    )
    # A root inside another is about to stop being one. If it is empty, it is still offline.
    known = run("SELECT path FROM roots").scalars().all()
    for root in known:
        if paths.outermost(root, known) != root:
            run("INSERT INTO folders VALUES (?, x'', 0)", (root,))


def _follow_captions(op: Operations) -> None:
    run = op.get_bind().exec_driver_sql
    op.create_table(
        "edits",
        Column("original_id", Integer, _child_of("photos"), primary_key=True),
        Column("edit_id", Integer, _child_of("photos"), primary_key=True, index=True),
        Column("last_caption", Integer, nullable=False),
    )
    op.create_table(
        "sidecar_claims",
        Column("caption_id", Integer, _child_of("captions"), primary_key=True),
        Column("path", LargeBinary, primary_key=True, index=True),
        sqlite_with_rowid=False,
    )
    run("INSERT INTO sidecar_claims SELECT id, via FROM captions WHERE via IS NOT NULL")
    # Format 1 knew one file for each caption. Others with sidecars, whose stamps are longer than
    # a lone file's, are read again to learn what they say.
    run(
        "UPDATE files SET stamp = x'' WHERE length(stamp) > 24 AND state = 'present' AND EXISTS "
        "(SELECT 1 FROM captions WHERE photo_id = files.photo_id AND via != files.path)"
    )
    with _rebuilding(op, "captions") as captions:
        captions.drop_column("via")


@contextmanager
def _rebuilding(op: Operations, table: str) -> Iterator[BatchOperations]:
    """For a table whose ids are never used twice, as heads and index files rely on."""
    run = op.get_bind().exec_driver_sql
    last_id = run("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).scalar()
    options = {"sqlite_autoincrement": True}
    with op.batch_alter_table(table, recreate="always", table_kwargs=options) as batch:
        yield batch
    run("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
    run("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last_id or 0))


def _child_of(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")
