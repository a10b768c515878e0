"""From format 1 to 2. It spells its tables out, since schema.py will move on."""

from collections.abc import Iterator
from contextlib import contextmanager

from alembic.migration import MigrationContext
from alembic.operations import BatchOperations, Operations
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    Text,
    text,
)

from searchlite import paths
from searchlite.language.words import tokens_of


def upgrade(connection: Connection) -> None:
    op = Operations(MigrationContext.configure(connection))
    _remember_folders(op)
    _follow_captions(op)
    _record_passes(op)
    _divide_vectors(op)
    _name_places(op)
    _index_words(op)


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
    op.create_table(
        "refusals",
        Column("text", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("photo_id", Integer, _child_of("photos"), primary_key=True, index=True),
    )
    op.create_index("ix_captions_text", "captions", ["text"])
    op.add_column("heads", Column("names", JSON))
    op.add_column("heads", Column("name_vectors", LargeBinary))
    op.add_column("heads", Column("signature", JSON))


def _record_passes(op: Operations) -> None:
    op.add_column("photos", Column("taken_from", Text))
    op.add_column("photos", Column("kind", Text, nullable=False, server_default="photo"))
    op.add_column("photos", Column("duration", Float))
    op.add_column("photos", Column("passes", Text, nullable=False, server_default="{}"))
    op.get_bind().exec_driver_sql(
        "UPDATE photos SET passes = ?, taken_from = CASE WHEN taken IS NOT NULL THEN 'exif' END",
        ('{"metadata":1,"vectors":1}',),
    )
    # The decoders now open more.
    op.execute("UPDATE files SET stamp = x'' WHERE state = 'skipped'")
    op.create_index("ix_photos_kind", "photos", ["kind"])
    op.create_index("ix_photos_passes", "photos", ["passes"])


def _divide_vectors(op: Operations) -> None:
    with _rebuilding(op, "vectors") as vectors:
        vectors.add_column(Column("part", Integer, nullable=False, server_default=text("0")))
        vectors.add_column(Column("at", Float))
        vectors.drop_constraint("uq_vectors", "unique")
        vectors.create_unique_constraint("uq_vectors_parts", ["photo_id", "model_id", "part"])


def _name_places(op: Operations) -> None:
    op.create_table(
        "places",
        Column("id", Integer, primary_key=True),
        Column("parent_id", Integer, ForeignKey("places.id"), index=True),
        Column("korean", Text, nullable=False),
        Column("english", Text, nullable=False),
    )
    op.create_table(
        "place_names",
        Column("name", Text, primary_key=True),
        Column("place_id", Integer, _child_of("places"), primary_key=True),
        Column("spelling", Text, nullable=False),
        sqlite_with_rowid=False,
    )
    # Alembic would rebuild the table for a foreign key, which SQLite can add as it is.
    op.execute("ALTER TABLE files ADD COLUMN place_id INTEGER REFERENCES places (id)")
    op.create_index(
        "files_by_place_name",
        "files",
        ["place_id", "taken", "photo_id", "state"],
        sqlite_where=text("place_id IS NOT NULL"),
    )


def _index_words(op: Operations) -> None:
    run = op.get_bind().exec_driver_sql
    op.drop_table("caption_words")
    op.create_table(
        "writing",
        Column("id", Integer, primary_key=True),
        Column("photo_id", Integer, _child_of("photos"), nullable=False, index=True),
        Column("line", Text, nullable=False),
    )
    for name, source in (("caption", "captions"), ("file", "files"), ("writing", "writing")):
        table = f"{name}_words"
        run(f"CREATE VIRTUAL TABLE {table} USING fts5(words, tokenize = ascii, columnsize = 0)")
        run(f"CREATE VIRTUAL TABLE {table}_terms USING fts5vocab({table}, row)")
        run(
            f"CREATE TRIGGER {table}_follow AFTER DELETE ON {source} "
            f"BEGIN DELETE FROM {table} WHERE rowid = old.id; END"
        )
    for block in run("SELECT id, text FROM captions").partitions(10_000):
        rows = [(id, " ".join(tokens_of(caption))) for id, caption in block]
        run("INSERT INTO caption_words (rowid, words) VALUES (?, ?)", rows)


@contextmanager
def _rebuilding(op: Operations, table: str) -> Iterator[BatchOperations]:
    """For a table whose ids are never used twice, as heads and index files rely on."""
    run = op.get_bind().exec_driver_sql
    last_id = run("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).scalar()
    options = {"sqlite_autoincrement": True}
    names = {"uq": "uq_%(table_name)s"}  # a constraint has to have one to be dropped
    with op.batch_alter_table(
        table, recreate="always", table_kwargs=options, naming_convention=names
    ) as batch:
        yield batch
    run("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
    run("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last_id or 0))


def _child_of(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")
