"""Brings the schema of an older library up to date."""

from collections.abc import Callable

from sqlalchemy import Connection

from searchlite.store.schema import metadata

# STEPS[0] takes version 1 to version 2, and so on. Each version has a sample in tests/libraries.
STEPS: list[Callable[[Connection], None]] = []


def current_version() -> int:
    return len(STEPS) + 1


def stored_version(connection: Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def upgrade(connection: Connection) -> None:
    """Within the caller's transaction, so that it happens wholly or not at all."""
    if version := stored_version(connection):
        for step in STEPS[version - 1 :]:
            step(connection)
    else:
        metadata.create_all(connection)
    connection.exec_driver_sql(f"PRAGMA user_version = {current_version()}")
