"""Opens a library's database, and guards it."""

import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection as Connection  # which callers only pass on
from sqlalchemy import Engine, QueuePool, create_engine, exc

from searchlite.disk import atomic
from searchlite.errors import SearchliteError
from searchlite.progress import OnProgress, Progress, silent
from searchlite.store import backups, migrations
from searchlite.store.clauses import angle_between

# Up to this size a check for damage is too quick to notice, so every opening makes one.
_ALWAYS_CHECKED_BYTES = 16_000_000
_BUSY_SECONDS = 60
_CACHE_KILOBYTES = 16_000
# The first to have upserts. Some supported Linux systems have 3.26.
_OLDEST_SQLITE = (3, 24)
_DISK_FAULTS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)


class Database:
    """Nothing is created until something is written; until then it reads as empty."""

    def __init__(self, folder: Path, progress: OnProgress = silent) -> None:
        self.folder = folder
        self._progress = progress
        self.path = folder / "library.db"
        self.derived = folder / "derived"  # all of it can be made again
        # A large database is not checked at each opening, so what one command finds is noted.
        self._damage_note = folder / "damaged"
        self._engine: Engine | None = None
        self._held = ExitStack()
        self._opening = threading.Lock()

    @property
    def read_only(self) -> bool:
        return self.path.exists() and not all(
            os.access(path, os.W_OK) for path in (self.folder, self.path)
        )

    @property
    def revision(self) -> str:
        """Changes with each commit, by any process."""
        files = (self.path, self.path.with_name("library.db-wal"))
        with suppress(OSError):  # the log goes when the last connection closes
            written = [
                status for file in files if file.exists() and (status := file.stat()).st_size
            ]
            return "-".join(f"{status.st_mtime_ns:x}.{status.st_size:x}" for status in written)
        return ""

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent state, whatever is committed meanwhile."""
        with self._explaining():
            if self._engine is None and self.is_new():
                with _empty() as connection:
                    yield connection
            else:
                with _transaction(self._open(), "BEGIN") as connection:
                    yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        self.prepare_to_write()
        with self._explaining(), _transaction(self._open(), "BEGIN IMMEDIATE") as connection:
            yield connection

    def prepare_to_write(self) -> None:
        if self.read_only:
            raise SearchliteError(
                f"The library {self.folder} is read-only. It can be searched and exported; "
                "to change it, copy it to a disk that you can write to.",
                code="read_only",
            )
        if not self.is_new() and self._damage_note.exists():
            self.check()
        with self._explaining():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)

    def check(self) -> None:
        """Stops here if any page is damaged, before more is written beside it."""
        with self.reading() as connection:
            self._check(connection)
        self._damage_note.unlink(missing_ok=True)

    def back_up(self) -> Path:
        with self.reading() as connection:
            self._check(connection)  # a damaged copy must not push out a good one
            return backups.save(connection, self.folder)

    def close(self) -> None:
        self._held.close()
        self._engine = None

    def is_new(self) -> bool:
        if self.path.exists():
            return False
        # Unless it was found damaged, and then moved away as advised.
        if backups.kept(self.folder) and not self._damage_note.exists():
            raise SearchliteError(
                f"The database {self.path} is missing.\nRestore a copy from "
                f"{self.folder / 'backups'}, or move that folder away to start afresh."
            )
        return True

    def _open(self) -> Engine:
        with self._opening:
            if self._engine is None:
                if self.is_new():
                    self._create()
                # SQLite would take it for a new database, and delete the log beside it.
                if not self.path.stat().st_size:
                    raise self._damaged()
                with ExitStack() as held:
                    self._engine = self._ready_engine(held)
                    self._held = held.pop_all()
            return self._engine

    def _create(self) -> None:
        """Whole or not at all, so that an empty file can only mean damage."""
        with self._changing_schema():
            if self.path.exists():
                return
            # A log left by a database that was moved away would be played into this one.
            for stale in self.folder.glob("library.db-*"):
                stale.unlink()
            atomic.sweep(self.folder)
            with atomic.replacing(self.path) as draft, _engine(draft.as_uri()) as engine:
                migrations.upgrade(engine)
            self._damage_note.unlink(missing_ok=True)

    def _ready_engine(self, held: ExitStack) -> Engine:
        if self.read_only:
            return self._read_only_engine(held)
        engine = held.enter_context(_engine(self.path.as_uri()))
        if self._is_outdated(engine):
            with self._changing_schema():
                if self._is_outdated(engine):  # unless another process has just seen to it
                    self._progress(Progress("Backing the library up, and upgrading its format."))
                    with _transaction(engine, "BEGIN") as connection:
                        self._check(connection)
                        backups.save(connection, self.folder)
                    migrations.upgrade(engine)
        return engine

    def _read_only_engine(self, held: ExitStack) -> Engine:
        log = self.path.with_name("library.db-wal")
        if not (log.exists() and log.stat().st_size):
            engine = held.enter_context(_engine(f"{self.path.as_uri()}?immutable=1"))
            if not self._is_outdated(engine):
                return engine
        # Playing the log and migrating both write, so they are done on a private copy.
        scratch = held.enter_context(tempfile.TemporaryDirectory(prefix="searchlite-"))
        for original in filter(Path.exists, (self.path, log)):
            shutil.copyfile(original, Path(scratch, original.name))
        engine = held.enter_context(_engine(Path(scratch, self.path.name).as_uri()))
        if self._is_outdated(engine):
            migrations.upgrade(engine)
        return engine

    def _is_outdated(self, engine: Engine) -> bool:
        """Raises where it cannot be used at all."""
        current = migrations.current_version()
        with _transaction(engine, "BEGIN") as connection:
            version = migrations.stored_version(connection)
            if version > current:
                raise SearchliteError(
                    f"{self.path} has format {version}, from a newer searchlite than this one, "
                    f"which reads up to format {current}. Upgrade searchlite to open it."
                )
            if not version and connection.exec_driver_sql("SELECT 1 FROM sqlite_master").first():
                raise SearchliteError(
                    f"{self.path} is some other program's database. Choose another library folder."
                )
            if self.path.stat().st_size < _ALWAYS_CHECKED_BYTES:
                self._check(connection)
        return version < current

    @contextmanager
    def _changing_schema(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.folder / "schema.lock", mode=0o600):
            yield

    def _check(self, connection: Connection) -> None:
        if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one() != "ok":
            raise self._damaged()

    def _damaged(self) -> SearchliteError:
        with suppress(OSError):  # then nothing else can be written there either
            self._damage_note.touch(0o600)
        return SearchliteError(
            f"The database {self.path} is damaged, and has been left as it is.\n"
            f"Restore a copy from {self.folder / 'backups'}, or move it away and ingest again.",
            code="damaged",
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, sqlite3.Error) as wrapped:
            error = getattr(wrapped, "orig", wrapped)
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from None
            if code == sqlite3.SQLITE_BUSY:
                raise SearchliteError(
                    f"{self.path} is busy. Try again in a moment.", code="busy"
                ) from None
            if str(error) in ("no such module: fts5", "no such table: json_each"):
                raise SearchliteError(
                    "This Python's SQLite lacks FTS5 or JSON. Use another build of Python."
                ) from None
            if code not in _DISK_FAULTS:
                raise
            raise self._unusable(error) from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> SearchliteError:
        return SearchliteError(
            f"Cannot use the library {self.folder}: {cause}.\nCheck that it is a writable folder "
            "on a disk with free space, and try again. Finished work is kept.",
            code="disk",
        )


@contextmanager
def _engine(uri: str) -> Iterator[Engine]:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SearchliteError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and searchlite needs "
            f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Use a newer build of Python."
        )

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            uri, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        connection.create_function("angle_between", 4, angle_between, deterministic=True)
        return connection

    engine = create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1, pool_use_lifo=True
    )
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _transaction(engine: Engine, begin: str) -> Iterator[Connection]:
    with engine.begin() as connection:
        connection.exec_driver_sql(begin)
        yield connection


@contextmanager
def _empty() -> Iterator[Connection]:
    with _engine("file::memory:") as engine:
        migrations.upgrade(engine)
        with engine.begin() as connection:  # the pool's one connection, which has the tables
            yield connection
