"""The database is guarded, and an older one opens whole."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import TESTS, in_mount_namespace, photo, posix_only, run, scores, sql

from searchlite import Filter, Library, SearchliteError
from searchlite.store import database, migrations


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: b"not a database" * 100, "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:40960] + bytes(32768) + data[73728:], "damaged"),
        (lambda data: data[:60] + (99).to_bytes(4) + data[64:], "newer searchlite"),
    ],
)
def test_an_unusable_database_is_explained_and_left_untouched(filled, home, damage, message):
    filled.close()
    file = home / "library.db"
    sound = file.read_bytes()
    file.write_bytes(spoiled := damage(sound))
    assert message in run("query", "x", status=1).err
    for job in (filled.ingest, filled.status, filled.prune, lambda: filled.add_caption("x", 1)):
        with pytest.raises(SearchliteError, match=message):
            job()
    assert file.read_bytes() == spoiled
    file.write_bytes(sound)
    assert filled.add_caption("x", 1) == 1


def test_a_large_database_is_not_written_to_once_it_is_found_damaged(
    filled, home, photos, monkeypatch
):
    monkeypatch.setattr(database, "_ALWAYS_CHECKED_BYTES", 0)
    filled.add_caption("초코", photos / "0.jpg")
    filled.close()
    ((page,),) = sql(home, "SELECT rootpage FROM sqlite_master WHERE name = 'sketches'")
    data = bytearray((home / "library.db").read_bytes())
    data[8192 * (page - 1) : 8192 * page] = bytes(8192)
    (home / "library.db").write_bytes(data)
    photo(photos / "new" / "a.jpg", 9)
    for job in (
        lambda: filled.ingest(photos / "new", exclude=["*.gif"]),
        lambda: filled.add_caption("보리", photos / "1.jpg"),
        lambda: filled.use_heads(0),
    ):
        with pytest.raises(SearchliteError, match="damaged"):
            job()
        filled.close()
        assert (home / "library.db").read_bytes() == data
    assert filled.export_captions(home.parent / "rescued.csv") == 1


def test_a_missing_database_is_not_replaced_beside_its_backups(filled, photos, home):
    filled.prune(photos)
    filled.close()
    (home / "library.db").unlink()
    for job in (filled.status, filled.prune, lambda: filled.ingest(photos)):
        with pytest.raises(SearchliteError, match="is missing"):
            job()
    assert not (home / "library.db").exists()


def restore(version, folder):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "library.db")) as connection:
        connection.executescript((TESTS / "libraries" / f"{version}.sql").read_text("utf-8"))
    return folder


def schema_of(folder):
    def described(table):
        return (
            [column[1:] for column in sql(folder, f"PRAGMA table_info({table})")],
            sorted(key[2:] for key in sql(folder, f"PRAGMA foreign_key_list({table})")),
            sorted(
                (index[2], [column[2] for column in sql(folder, f"PRAGMA index_info({index[1]})")])
                for index in sql(folder, f"PRAGMA index_list({table})")
            ),
        )

    return {
        name: (kind, re.findall("AUTOINCREMENT|WITHOUT ROWID", text or ""), described(name))
        for kind, name, text in sql(folder, "SELECT type, name, sql FROM sqlite_master")
    }


@pytest.mark.parametrize("version", range(1, migrations.current_version() + 1))
def test_a_library_of_each_version_opens_whole(filled, home, tmp_path, version):
    with Library(restore(version, tmp_path)) as old:
        status = old.status()
    assert (status.photos, status.files, status.missing, len(status.skipped)) == (2, 3, 1, 1)
    assert sql(tmp_path, "SELECT count(*) FROM vectors") == [(3,)]
    assert status.captions == 1
    assert sql(tmp_path, "SELECT rowid FROM caption_words('초코')") == [(1,)]
    assert schema_of(tmp_path) == schema_of(home)


def test_a_migration_is_backed_up_and_all_or_nothing(filled, home, monkeypatch):
    def add_column(connection):
        connection.exec_driver_sql("ALTER TABLE files ADD COLUMN rating INTEGER")

    def fail(_):
        raise SearchliteError("interrupted")

    expected, steps, before = scores(filled), migrations.STEPS, schema_of(home)
    filled.close()
    monkeypatch.setattr(migrations, "STEPS", [*steps, add_column, fail])
    with pytest.raises(SearchliteError, match="interrupted"):
        filled.status()
    assert schema_of(home) == before
    assert list((home / "backups").glob("*.db"))
    monkeypatch.setattr(migrations, "STEPS", [*steps, add_column])
    assert scores(filled) == expected
    assert sql(home, "SELECT count(rating) FROM files") == [(0,)]
    assert sql(home, "PRAGMA user_version") == [(len(steps) + 2,)]


MIGRATE = """
import os, sys, searchlite
from sqlalchemy import Engine, event
statements = iter(range(int(sys.argv[2])))
event.listen(Engine, "after_cursor_execute", lambda *_: next(statements, -1) < 0 and os._exit(9))
searchlite.Library(sys.argv[1]).status()
"""


def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    def contents(folder):
        with Library(folder) as library:
            found = library.captions(), library.status().files, library.vectors().array.tolist()
        return found, schema_of(folder)

    expected, folder = contents(restore(1, tmp_path / "whole")), restore(1, tmp_path / "killed")
    versions = []
    for statements in range(15, 200, 20):
        subprocess.run([sys.executable, "-c", MIGRATE, folder, str(statements)])
        versions.append(sql(folder, "PRAGMA user_version")[0][0])
    assert versions[:4] == [1] * 4
    assert contents(folder) == expected


def test_a_migration_that_rebuilds_a_table_keeps_what_refers_to_it(filled, home, monkeypatch):
    def rebuild_photos(connection):
        run = connection.exec_driver_sql
        create = run("SELECT sql FROM sqlite_master WHERE name = 'photos'").scalar_one()
        run(create.replace("photos", "rebuilt", 1))
        run("INSERT INTO rebuilt SELECT * FROM photos")
        run("DROP TABLE photos")
        run("ALTER TABLE rebuilt RENAME TO photos")

    filled.add_caption("초코", 1)
    expected = scores(filled), filled.captions()
    filled.close()
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, rebuild_photos])
    assert (scores(filled), filled.captions()) == expected
    filled.prune(filled.photo(1).path.parent)
    assert sql(home, "SELECT count(*) FROM sketches") == [(1,)]  # cascades are on again


def test_eval_waits_its_turn_to_write(filled, photos, tmp_path):
    def meanwhile(event):
        if event.done == 1:
            refusals.append(run("eval", tmp_path / "c.csv", status=1).err)

    refusals = []
    (tmp_path / "c.csv").write_text("photos/0.jpg,a dog")
    photo(photos / "new.jpg", 9)
    filled.ingest(progress=meanwhile)
    assert "in use by `ingest`" in refusals[0]


def test_a_library_on_a_read_only_disk_is_searched_and_exported(filled, home, photos, tmp_path):
    filled.add_caption("초코", photos / "0.jpg")
    shutil.copytree(home, tmp_path / "disk" / "unclosed")  # with its log not yet played
    filled.close()
    shutil.copytree(home, tmp_path / "disk" / "closed", ignore=shutil.ignore_patterns("derived"))
    restore(1, tmp_path / "disk" / "old")
    output = in_mount_namespace(
        """mount --bind -o ro disk disk
        for name in closed unclosed old; do
            searchlite caption export $name.csv --library disk/$name
        done
        export SEARCHLITE_LIBRARY=disk/closed
        searchlite query 초코 --paths -k 1 && searchlite query --captions x
        ! searchlite ingest""",
        tmp_path,
    )
    assert output.count("1 caption written") == 3
    assert output.count(str(photos / "0.jpg")) == 2
    assert "is read-only" in output


def test_no_statement_needs_a_recent_sqlite(library, photos, monkeypatch):
    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    statements = []
    library.close()
    monkeypatch.setattr(sqlite3, "connect", connect)
    library.ingest(photo(photos / "a.jpg").parent)
    library.add_caption("초코", photos / "a.jpg")
    library.train()
    with Library(restore(1, photos.parent / "old")) as old:
        old.status()
    assert any("INTO heads" in statement for statement in statements)
    since_3_25 = re.compile(r"RETURNING|ON CONFLICT\s+DO UPDATE|DROP COLUMN|\bOVER \(|\biif\(")
    assert list(filter(since_3_25.search, statements)) == []


def test_a_sqlite_that_is_too_old_is_named(filled, monkeypatch):
    filled.close()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    with pytest.raises(SearchliteError, match=r"needs 3\.24"):
        filled.status()


def test_a_new_library_answers_every_filter():
    with Library() as new:
        assert new.search_captions("x", where=Filter(near=(37, 127))) == []
        assert new.newest(where=Filter(near=(37, 127))) == []


@posix_only
def test_the_library_is_private(filled, photos, home):
    filled.prune(photos)
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []
