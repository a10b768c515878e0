"""Writes commands.md from the program's own --help. Run it with `make docs`."""

from collections.abc import Iterator
from pathlib import Path

import typer
from typer.core import TyperGroup

from searchlite.cli import app

PAGE = Path(__file__).with_suffix(".md")


def sections(command, name: str, parent=None) -> Iterator[str]:
    context = command.make_context(name, [], parent, resilient_parsing=True, terminal_width=96)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, TyperGroup):
        for child, subcommand in command.commands.items():
            yield from sections(subcommand, child, context)


def page() -> str:
    title = "# Commands\n\nGenerated from `--help` by `make docs`.\n"
    return "\n".join([title, *sections(typer.main.get_command(app), "searchlite")])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
