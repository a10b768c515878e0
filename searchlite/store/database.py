"""Opens a library's database, and guards it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, create_engine, exc

from searchlite.errors import SearchliteError
from searchlite.store import migrations
from searchlite.store.clauses import angle_between

# Up to this size a check for damage is too quick to notice, so every opening makes one.
_ALWAYS_CHECKED_BYTES = 16_000_000
_BACKUPS_KEPT = 3
_BUSY_SECONDS = 60
_CACHE_KILOBYTES = 16_000


class Database:
    """Nothing is created until something is written; until then it reads as empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "library.db"
        self.derived = folder / "derived"  # all of it can be made again
        self._engine: Engine | None = None
        self._opening = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent state, whatever is committed meanwhile."""
        with self._explaining():
            if self._engine is None and not self.path.exists():
                with _empty() as connection:
                    yield connection
            else:
                with _transaction(self._open(), "BEGIN") as connection:
                    yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._explaining(), _transaction(self._open(), "BEGIN IMMEDIATE") as connection:
            yield connection

    def create_folder(self) -> None:
        with self._explaining():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)

    def check(self) -> None:
        """Stops here if any page is damaged, before more is written beside it."""
        with self.reading() as connection:
            self._check(connection)

    def back_up(self) -> Path:
        with self.reading() as connection:
            return self._back_up(connection)

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()
            self._engine = None

    def _open(self) -> Engine:
        with self._opening:
            if self._engine is None:
                if not self.path.exists():
                    self.create_folder()
                    self.path.touch(0o600)
                engine = create_engine(
                    "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1
                )
                try:
                    self._prepare(engine)
                except BaseException:
                    engine.dispose()
                    raise
                self._engine = engine
            return self._engine

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        connection.create_function("angle_between", 4, angle_between, deterministic=True)
        return connection

    def _prepare(self, engine: Engine) -> None:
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
            if 0 < version < current:
                self._back_up(connection)
        if version < current:
            from filelock import FileLock

            # SQLite does not wait its turn to change the journal mode.
            with FileLock(self.folder / "schema.lock", mode=0o600), engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA page_size = 8192")  # five vectors fill it
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                migrations.upgrade(connection)
                connection.commit()

    def _check(self, connection: Connection) -> None:
        if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one() != "ok":
            raise self._damaged()

    def _back_up(self, connection: Connection) -> Path:
        self._check(connection)  # a damaged copy must not push out a good one
        folder = self.folder / "backups"
        folder.mkdir(0o700, exist_ok=True)
        draft = folder / "unfinished"
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        source = connection.connection.driver_connection
        assert source
        try:
            with closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
            backup = draft.replace(folder / f"library-{datetime.now():%Y%m%d-%H%M%S-%f}.db")
        finally:
            draft.unlink(missing_ok=True)
        for old in sorted(set(folder.glob("library-*.db")) - {backup})[: 1 - _BACKUPS_KEPT]:
            old.unlink()
        return backup

    def _damaged(self) -> SearchliteError:
        return SearchliteError(
            f"The database {self.path} is damaged, and has been left as it is.\n"
            f"Restore a copy from {self.folder / 'backups'}, or move it away and ingest again."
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
                raise SearchliteError(f"{self.path} is busy. Try again in a moment.") from None
            if code not in _DISK_FAULTS:
                raise
            raise self._unusable(error) from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> SearchliteError:
        return SearchliteError(
            f"Cannot use the library {self.folder}: {cause}.\nCheck that it is a writable folder "
            "on a disk with free space, and try again. Finished work is kept."
        )


_DISK_FAULTS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)


@contextmanager
def _transaction(engine: Engine, begin: str) -> Iterator[Connection]:
    with engine.begin() as connection:
        connection.exec_driver_sql(begin)
        yield connection


@contextmanager
def _empty() -> Iterator[Connection]:
    engine = create_engine("sqlite://")
    try:
        with engine.begin() as connection:
            migrations.upgrade(connection)
            yield connection
    finally:
        engine.dispose()
