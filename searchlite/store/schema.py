"""The tables. A change to them needs a step in migrations/."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

roots = Table("roots", metadata, Column("path", LargeBinary, primary_key=True))

# Beneath these, the name of a photo's folder is its caption.
labelled_folders = Table(
    "labelled_folders", metadata, Column("path", LargeBinary, primary_key=True)
)

# Each folder as it was when it last held something, to tell unplugged from emptied.
folders = Table(
    "folders",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("inode", LargeBinary, nullable=False),
    Column("mounted", Boolean, nullable=False),
)

# One row for each distinct content, wherever and however often it is on disk.
photos = Table(
    "photos",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),  # SHA-256 of the whole file
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("taken", DateTime),
    Column("camera", Text, index=True),
    Column("latitude", Float),
    Column("longitude", Float),
    Column("taken_from", Text),
    Column(
        "kind", Text, nullable=False, server_default="photo", index=True
    ),  # or screenshot or video
    Column("duration", Float),  # a video's, in seconds
    # The version of each pass that has run, as JSON in one spelling, so that few values differ.
    Column("passes", Text, nullable=False, server_default="{}", index=True),
    sqlite_autoincrement=True,
)

sketches = Table(
    "sketches",
    metadata,
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), primary_key=True),
    Column("pixels", LargeBinary, nullable=False),
)

# A country, province, city or district, and the one that it lies in.
places = Table(
    "places",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("parent_id", ForeignKey("places.id"), index=True),
    Column("korean", Text, nullable=False),  # both in full, with the places that it lies in
    Column("english", Text, nullable=False),
)

place_names = Table(
    "place_names",
    metadata,
    Column("name", Text, primary_key=True),  # each way to type it, folded
    Column("place_id", ForeignKey("places.id", ondelete="CASCADE"), primary_key=True),
    Column("spelling", Text, nullable=False),
    sqlite_with_rowid=False,
)

files = Table(
    "files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", LargeBinary, nullable=False, unique=True),
    Column("comparable", LargeBinary, nullable=False),
    Column("stamp", LargeBinary, nullable=False),  # empty where the file is to be tried again
    Column("state", Text, nullable=False),  # present, missing, skipped, or other: no photo
    Column("problem", Text),
    # The last photo that was read here, also once the file is missing or skipped.
    Column("photo_id", ForeignKey("photos.id", ondelete="SET NULL")),
    Column("size", Integer),
    # The photo's own time and place, or what this file's sidecars, name and folders say.
    Column("taken", DateTime),
    Column("taken_from", Text),
    Column("latitude", Float),
    Column("longitude", Float),
    Column("place_id", ForeignKey("places.id")),
    # With the state last, SQLite never takes it for the selective column.
    Index("files_by_photo", "photo_id", "state", "taken"),
    Index("files_by_name", "comparable", "photo_id", "state"),
    Index("files_by_time", "taken", "photo_id", "state"),
    Index("files_by_place", "latitude", "longitude", "photo_id", "state"),
    Index(
        "files_by_place_name",
        *("place_id", "taken", "photo_id", "state"),
        sqlite_where=text("place_id IS NOT NULL"),
    ),
    Index("files_with_problems", "path", sqlite_where=text("problem IS NOT NULL")),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("name", LargeBinary, nullable=False),  # a repository, or a folder's path
    Column("revision", Text),
    Column("width", Integer, nullable=False),
    sqlite_autoincrement=True,
)

# Rows are added and deleted but never changed, so an index can be stamped with its last row.
vectors = Table(
    "vectors",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("model_id", ForeignKey("models.id", ondelete="CASCADE"), nullable=False),
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), nullable=False),
    # Tells this row from one that has its id in a restored or replaced database.
    Column("nonce", Integer, nullable=False, server_default=text("(abs(random() >> 1))")),
    Column("recipe", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),  # a unit vector, little-endian float16
    Column("part", Integer, nullable=False, server_default=text("0")),
    Column("at", Float),  # a video's seconds, or the share of the way along a long picture
    UniqueConstraint("photo_id", "model_id", "part"),
    sqlite_autoincrement=True,
)

captions = Table(
    "captions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), nullable=False),
    Column("text", Text, nullable=False, index=True),
    Column("origin", Text, nullable=False),  # typed, sidecar, embedded or folder
    UniqueConstraint("photo_id", "text"),
    sqlite_autoincrement=True,
)

sidecar_claims = Table(
    "sidecar_claims",
    metadata,
    Column("caption_id", ForeignKey("captions.id", ondelete="CASCADE"), primary_key=True),
    Column("path", LargeBinary, primary_key=True, index=True),  # the file whose sidecar says it
    sqlite_with_rowid=False,
)

# The edit has been given the original's typed captions, up to the id `last_caption`.
edits = Table(
    "edits",
    metadata,
    Column("original_id", ForeignKey("photos.id", ondelete="CASCADE"), primary_key=True),
    Column("edit_id", ForeignKey("photos.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("last_caption", Integer, nullable=False),
)

# "That is not 초코", or a description in the file that the user has taken off.
refusals = Table(
    "refusals",
    metadata,
    Column("text", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # rejected or removed
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), primary_key=True, index=True),
)

# The lines of writing that can be read in a picture.
writing = Table(
    "writing",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("line", Text, nullable=False),
)

text_vectors = Table(
    "text_vectors",
    metadata,
    Column("text", Text, primary_key=True),
    Column("model_id", ForeignKey("models.id", ondelete="CASCADE"), primary_key=True),
    Column("data", LargeBinary, nullable=False),  # as in `vectors`
)

heads = Table(
    "heads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("model_id", ForeignKey("models.id", ondelete="CASCADE"), nullable=False),
    Column("created", DateTime, nullable=False),
    Column("summary", Text, nullable=False),
    Column("last_caption", Integer, nullable=False),
    Column("photo_ids", LargeBinary, nullable=False),  # trained on; little-endian int64
    # Little-endian float32 [width, width], or NULL for the identity.
    Column("image", LargeBinary),
    Column("text", LargeBinary),
    Column("photo", LargeBinary),
    Column("scope", LargeBinary),  # [texts + 1, width]
    Column("names", JSON),  # for each, its caption and whether it counts inside a phrase
    Column("name_vectors", LargeBinary),  # [names, width]
    Column("signature", JSON),  # of the captions and rejections that it was trained on
    sqlite_autoincrement=True,
)

# FTS5 tables. Each row has the id of a row in the other table, and goes when that does.
_WORD_TABLES = {"caption_words": "captions", "file_words": "files", "writing_words": "writing"}


def create(connection: Connection) -> None:
    metadata.create_all(connection)
    run = connection.exec_driver_sql
    for name, source in _WORD_TABLES.items():
        # Words are split beforehand, and this tokenizer leaves all but ASCII as it is.
        run(f"CREATE VIRTUAL TABLE {name} USING fts5(words, tokenize = ascii, columnsize = 0)")
        run(f"CREATE VIRTUAL TABLE {name}_terms USING fts5vocab({name}, row)")
        run(
            f"CREATE TRIGGER {name}_follow AFTER DELETE ON {source} "
            f"BEGIN DELETE FROM {name} WHERE rowid = old.id; END"
        )
