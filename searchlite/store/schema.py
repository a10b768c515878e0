"""The tables. A change to them needs a step in migrations/."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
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
    sqlite_autoincrement=True,
)

sketches = Table(
    "sketches",
    metadata,
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), primary_key=True),
    Column("pixels", LargeBinary, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", LargeBinary, nullable=False, unique=True),
    Column("comparable", LargeBinary, nullable=False),
    Column("stamp", LargeBinary, nullable=False),  # empty where the file is to be tried again
    Column("state", Text, nullable=False),  # present, missing or skipped
    Column("problem", Text),
    # The last photo that was read here, also once the file is missing or skipped.
    Column("photo_id", ForeignKey("photos.id", ondelete="SET NULL")),
    Column("size", Integer),
    # The photo's own time and place or, failing those, what this file's surroundings say.
    Column("taken", DateTime),
    Column("taken_from", Text),  # exif, takeout, name or file
    Column("latitude", Float),
    Column("longitude", Float),
    # With the state last, SQLite never takes it for the selective column.
    Index("files_by_photo", "photo_id", "state", "taken"),
    Index("files_by_name", "comparable", "photo_id", "state"),
    Index("files_by_time", "taken", "photo_id", "state"),
    Index("files_by_place", "latitude", "longitude", "photo_id", "state"),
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
    UniqueConstraint("photo_id", "model_id"),
    sqlite_autoincrement=True,
)

captions = Table(
    "captions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), nullable=False),
    Column("text", Text, nullable=False),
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

caption_words = Table(
    "caption_words",
    metadata,
    Column("word", Text, primary_key=True),
    Column(
        "caption_id", ForeignKey("captions.id", ondelete="CASCADE"), primary_key=True, index=True
    ),
    sqlite_with_rowid=False,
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
    sqlite_autoincrement=True,
)
