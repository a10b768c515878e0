"""Whatever happens to a folder, its library ends up as a fresh ingest of it would."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from support import photo, scores

from searchlite import Library

PLACES = st.sampled_from(["a.jpg", "b.jpg", "trip/a.jpg", "trip2/a.jpg", "여행/바다.jpg"])


class Folder(RuleBasedStateMachine):
    def __init__(self, model, parent):
        super().__init__()
        self.model = model
        self.scratch = Path(tempfile.mkdtemp(dir=parent))
        self.root = self.scratch / "photos"
        for seed, name in enumerate(["fixed.jpg", "a.jpg", "trip/a.jpg", "trip2/a.jpg"]):
            photo(self.root / name, seed)
        (self.root / "여행").mkdir()
        self.library = Library(self.scratch / "library")
        self.library.ingest(self.root, model=model)

    @rule(place=PLACES, seed=st.integers(0, 9))
    def add_or_edit(self, place, seed):
        photo(self.root / place, seed)

    @rule(place=PLACES)
    def spoil(self, place):
        (self.root / place).write_text("broken")

    @rule(source=PLACES, destination=PLACES, action=st.sampled_from([shutil.move, shutil.copy2]))
    def move_or_copy(self, source, destination, action):
        if source != destination and (self.root / source).exists():
            action(self.root / source, self.root / destination)

    @rule(place=PLACES)
    def delete(self, place):
        (self.root / place).unlink(missing_ok=True)

    @rule()
    def unplug(self):
        before = scores(self.library)
        self.root.rename(self.scratch / "away")
        self.library.ingest()
        self.library.prune()
        assert scores(self.library) == before
        (self.scratch / "away").rename(self.root)

    @rule(after=st.integers(0, 2))
    def interrupt(self, after):
        def stop(event):
            if event.done >= after:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            self.library.ingest(progress=stop)

    @rule()
    def prune(self):
        self.library.prune()

    @rule()
    def compare(self):
        self.library.ingest()
        with Library(tempfile.mkdtemp(dir=self.scratch)) as fresh:
            fresh.ingest(self.root, model=self.model)
            assert scores(self.library) == scores(fresh)
            assert self.library.status().skipped == fresh.status().skipped

    def teardown(self):
        self.compare()
        self.library.close()


def test_a_library_agrees_with_a_fresh_ingest(tiny, tmp_path):
    quick = settings(max_examples=10, stateful_step_count=20)
    run_state_machine_as_test(lambda: Folder(tiny, tmp_path), settings=quick)
