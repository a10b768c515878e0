"""Times the web API, and searches it from eight clients during an ingest.

    python serving.py LIBRARY PHOTOS

LIBRARY is one that scale.py made. Copies of the JPEGs in PHOTOS are added to it.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
from measure import SEARCHLITE
from playwright.sync_api import sync_playwright
from speed import stage

CLIENTS, SECONDS = 8, 60
LOADED = """() => new Promise((done) => {
    const check = () => {
        const all = [...document.querySelectorAll(".tile img")];
        const seen = all.filter((img) => img.getBoundingClientRect().top < innerHeight);
        const ready = seen.length && seen.every((img) => img.complete);
        if (ready) done([performance.now(), seen.length]);
        else setTimeout(check, 5);
    };
    check();
})"""


def main(library: str, source: Path, scratch: Path, address: str) -> None:
    base, token = address.split("?token=")

    def search(client: httpx.Client, text: str) -> tuple[float, int]:
        start = time.perf_counter()
        reply = client.get(f"{base}api/search", params={"q": text, "token": token})
        return time.perf_counter() - start, reply.status_code

    with httpx.Client(trust_env=False, timeout=60) as client:
        seconds = [search(client, f"해변의 강아지 {n}마리")[0] for n in range(60)][10:]
    print(f"new text search: {1000 * median(seconds):.0f} ms")

    def keep_searching(number: int) -> list[int]:
        statuses, end = [], time.monotonic() + SECONDS
        with httpx.Client(trust_env=False, timeout=60) as client:
            while time.monotonic() < end:
                statuses.append(search(client, f"a dog {number} {len(statuses)}")[1])
        return statuses

    stage(source, 400, scratch / "new")
    command = [*SEARCHLITE, "ingest", scratch / "new", "--library", library]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL), ThreadPoolExecutor(CLIENTS) as pool:
        statuses = [status for part in pool.map(keep_searching, range(CLIENTS)) for status in part]
    print(f"during an ingest: {len(statuses)} searches, {sum(s != 200 for s in statuses)} errors")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        loads = []
        for _ in range(8):
            page.goto(address, wait_until="commit")
            loads.append(page.evaluate(LOADED))
            page.wait_for_load_state("networkidle")
    took = median(milliseconds for milliseconds, _ in loads[1:])
    print(f"the page with a screen of {loads[-1][1]} cached thumbnails: {took:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    serve = [*SEARCHLITE, "serve", "--no-open", "--library", sys.argv[1]]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            with tempfile.TemporaryDirectory() as folder:
                main(sys.argv[1], Path(sys.argv[2]), Path(folder), server.stdout.readline().strip())
        finally:
            server.terminate()
