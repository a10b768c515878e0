"""The manual is true: its examples run, and it names all that is public."""

import dataclasses
import re
import runpy
import shlex
import shutil

import pytest
from support import TESTS, run

import searchlite

ROOT = TESTS.parent
PYTHON = (ROOT / "docs" / "python.md").read_text("utf-8")


def blocks(text, language):
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def desk(samples, tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(samples, "photos")
    for name, sample in zip(("dog1", "dog2", "dog3"), ("coins", "page", "camera"), strict=True):
        shutil.move(f"photos/{sample}.png", f"photos/{name}.jpg")
    shutil.copy(samples / "chelsea.png", "cat.jpg")
    (tmp_path / "captions.csv").write_text("photos/dog1.jpg,초코\nphotos/dog2.jpg,초코", "utf-8")


def test_the_command_reference_is_current():
    generator = runpy.run_path(ROOT / "docs" / "commands.py")
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), "run `make docs`"


def test_the_readmes_commands_run(desk):
    script = "".join(blocks((ROOT / "README.md").read_text("utf-8"), "sh"))
    commands = [shlex.split(line, comments=True) for line in script.splitlines()]
    # One never returns, and the other writes in the home folder.
    left_out = {"serve", "--install-completion"}
    ours = [c[1:] for c in commands if c[:1] == ["searchlite"] and c[1] not in left_out]
    outputs = {tuple(command): run(*command).out for command in ours}
    assert "chelsea.png" in outputs["query", "고양이"].splitlines()[1]
    assert "is on" in outputs["train",]


def test_the_python_pages_examples_run(desk):
    names = {}
    for block in blocks(PYTHON, "python"):
        exec(block, names)
    assert names["hits"][0].path.name == names["best"].name == "chelsea.png"


def test_the_python_page_names_every_method_class_and_field():
    named = set(re.findall(r"\w+", " ".join(re.findall("`([^`\n]+)`", PYTHON))))
    public = {name for name in vars(searchlite.Library) if not name.startswith("_")}
    for name in searchlite.__all__:
        kind = getattr(searchlite, name)
        fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
        public |= {name, *(field.name for field in fields)}
    assert {name for name in public - named if not name.startswith("_")} == set()


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            text = (page.parent / (file or page.name)).read_bytes().decode(errors="replace")
            headings = [re.sub(r"[^\w -]", "", h) for h in re.findall("^#+ (.*)", text, re.M)]
            assert anchor in {"", *(h.lower().replace(" ", "-") for h in headings)}, (page, file)
