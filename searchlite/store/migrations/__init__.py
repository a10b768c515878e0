"""Brings the schema of an older library up to date."""

from collections.abc import Callable

from sqlalchemy import Connection, Engine

from searchlite.errors import SearchliteError
from searchlite.store import schema


def _to_format_2(connection: Connection) -> None:
    from searchlite.store.migrations import format_2  # Alembic is slow to import

    format_2.upgrade(connection)


# STEPS[0] takes version 1 to version 2, and so on. Each version has a sample in tests/libraries.
STEPS: list[Callable[[Connection], None]] = [_to_format_2]


def current_version() -> int:
    return len(STEPS) + 1


def stored_version(connection: Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def upgrade(engine: Engine) -> None:
    """In one transaction, so that it happens wholly or not at all."""
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA page_size = 8192")  # five vectors fill it
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        # A step that rebuilds a table drops the old one, which would cascade to its children.
        # The setting cannot change inside a transaction.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            _apply_steps(connection)
            connection.commit()
        finally:
            connection.rollback()
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")


def _apply_steps(connection: Connection) -> None:
    if version := stored_version(connection):
        for step in STEPS[version - 1 :]:
            step(connection)
    else:
        schema.create(connection)
    if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise SearchliteError(
            f"The library was not upgraded: rows of `{orphan[0]}` would lose their `{orphan[2]}`. "
            "Nothing has been changed."
        )
    connection.exec_driver_sql(f"PRAGMA user_version = {current_version()}")
