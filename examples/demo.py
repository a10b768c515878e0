"""Searches the sample photos that come with scikit-image, in Korean, from the command line."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import skimage

SAMPLES = [
    *("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "coins.png"),
    *("grass.png", "hubble_deep_field.jpg", "moon.png", "motorcycle_left.png", "rocket.jpg"),
]


def copy_samples(folder: Path) -> Path:
    folder.mkdir()
    for name in SAMPLES:
        shutil.copy(Path(skimage.__file__).parent / "data" / name, folder)
    return folder


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy_samples(Path(scratch, "photos"))
        searches = (["query", text, "-k", "3"] for text in ("고양이", "커피 한 잔", "우주 비행사"))
        for arguments in (["ingest", "photos"], *searches):
            print("\n$ searchlite", subprocess.list2cmdline(arguments), flush=True)
            command = [sys.executable, "-m", "searchlite", *arguments, "--library", "library"]
            subprocess.run(command, cwd=scratch, check=True)


if __name__ == "__main__":
    main()
