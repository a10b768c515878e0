"""Whatever happens to a folder, its library ends up as a fresh ingest of it would."""

import io
import os
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from support import interrupted, picture, posix_only, scores

from searchlite import Library, SearchliteError

PLACES = st.sampled_from(["a.jpg", "b.jpg", "trip/a.jpg", "trip2/a.jpg", "여행/바다.jpg"])
FOLDERS = st.sampled_from(["trip", "여행"])
TEXTS = st.sampled_from(["초코", "보리"])


class Folder(RuleBasedStateMachine):
    def __init__(self, model, parent):
        super().__init__()
        self.model = model
        self.scratch = Path(tempfile.mkdtemp(dir=parent))
        self.root = self.scratch / "photos"
        self.seeds = {}  # which picture each content shows
        self.typed = defaultdict(set)  # the captions typed on each content
        for seed, name in enumerate(["fixed.jpg", "a.jpg", "trip/a.jpg", "trip2/a.jpg"]):
            self.add_or_edit(name, seed % 3, quality=90)
        self.library = Library(self.scratch / "library")
        self.library.ingest(self.root, model=model)
        self.type_caption("a.jpg", "초코")
        self.write_sidecar("trip/a.jpg", "보리")

    def at(self, place):
        (self.root / place).parent.mkdir(exist_ok=True, parents=True)
        return self.root / place

    @rule(place=PLACES, seed=st.integers(0, 3), quality=st.sampled_from([60, 90]))
    def add_or_edit(self, place, seed, quality):
        picture(seed).save(content := io.BytesIO(), "JPEG", quality=quality)
        self.seeds[content.getvalue()] = seed
        self.write(place, content.getvalue())

    @rule(place=PLACES)
    def spoil(self, place):
        self.write(place, b"broken")

    def write(self, place, content):
        if not self.at(place).exists():
            self.delete(place)  # a dangling link
        self.at(place).write_bytes(content)

    @rule(
        source=PLACES,
        destination=PLACES,
        action=st.sampled_from([shutil.move, shutil.copy2, os.symlink, os.link]),
    )
    def move_copy_or_link(self, source, destination, action):
        if source != destination and self.at(source).exists() and not self.at(source).is_symlink():
            self.delete(destination)
            action(self.at(source), self.at(destination))

    @rule(place=PLACES)
    def delete(self, place):
        (self.root / place).unlink(missing_ok=True)

    @rule(folder=FOLDERS)
    def ingest_subfolder(self, folder):
        if (self.root / folder).is_dir():
            self.library.ingest(self.root / folder)

    @rule(folder=FOLDERS)
    def delete_subfolder(self, folder):
        shutil.rmtree(self.root / folder, ignore_errors=True)
        assert self.library.ingest().offline == []

    @rule(place=PLACES, text=TEXTS)
    def type_caption(self, place, text):
        if (path := self.root / place).exists():
            try:
                self.library.add_caption(text, path)
            except SearchliteError as error:
                assert "ngest" in str(error)
            else:
                self.typed[path.read_bytes()].add(text)

    @rule(place=PLACES, text=TEXTS | st.none())
    def write_sidecar(self, place, text):
        if text:
            self.at(place).with_suffix(".txt").write_text(f"beside {text}", "utf-8")
        else:
            (self.root / place).with_suffix(".txt").unlink(missing_ok=True)

    @rule()
    def unplug(self):
        before = scores(self.library)
        self.root.rename(self.scratch / "away")
        self.library.ingest()
        self.library.prune()
        assert scores(self.library) == before
        assert self.library.duplicates() == []
        (self.scratch / "away").rename(self.root)

    @rule(after=st.integers(0, 2))
    def interrupt(self, after):
        interrupted(self.library, after)

    @rule()
    def prune(self):
        assert not any(path.exists() for path in self.library.prune().files)

    @rule()
    def compare(self):
        def beside(library):
            listed = library.captions()
            present = (c for c in listed if c.path and c.path.exists() and c.origin == "sidecar")
            return {(c.path.read_bytes(), c.text) for c in present if c.path in scores(library)}

        self.library.ingest()
        with Library(tempfile.mkdtemp(dir=self.scratch)) as fresh:
            fresh.ingest(self.root, model=self.model)
            assert scores(self.library) == scores(fresh)
            assert self.library.status().skipped == fresh.status().skipped
            assert beside(self.library) >= beside(fresh)
            # More only from a sidecar that its photo has left behind.
            extra = beside(self.library) - beside(fresh)
            left = {
                s for s in self.root.rglob("*.txt") if s.with_suffix(".jpg") not in scores(fresh)
            }
            assert not extra or left
        for path in scores(self.library):
            held = {c.text for c in self.library.captions(path) if c.origin == "typed"}
            assert held >= self.typed[path.read_bytes()]

    @invariant()
    def deleting_duplicates_loses_no_picture(self):
        groups = self.library.duplicates()
        doomed = {path for group in groups for path in group.paths[1:]}
        for keeper, *others in (group.paths for group in groups):
            assert doomed.isdisjoint({keeper, keeper.resolve()})
            assert {self.seeds[p.read_bytes()] for p in others} == {self.seeds[keeper.read_bytes()]}

    def teardown(self):
        self.compare()
        for number, content in enumerate(self.typed):
            self.write(f"restored/{number}.jpg", content)
        self.compare()
        self.library.close()


@posix_only
def test_a_library_agrees_with_a_fresh_ingest(tiny, tmp_path):
    # Without shrinking, which would take minutes.
    quick = settings(
        max_examples=int(os.environ.get("HISTORIES", 10)),
        stateful_step_count=25,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Folder(tiny, tmp_path), settings=quick)
