"""Times the page and the web API, and searches it from eight clients during an ingest.

    python serving.py LIBRARY PHOTOS

LIBRARY is one that scale.py made. Its files are empty, so no time goes into thumbnails.
Copies of the JPEGs in PHOTOS are added to it.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import httpx
from measure import SEARCHLITE
from playwright.sync_api import sync_playwright
from speed import stage

CLIENTS, SECONDS = 8, 60
HELPERS = """
const $ = (id) => document.getElementById(id);
const frame = () => new Promise(requestAnimationFrame);
const tiles = () => [...document.querySelectorAll(".tile")];
async function timed(act) {
    const [before, start] = [document.querySelector(".tile"), performance.now()];
    act();
    do await frame(); while (!tiles().length || tiles().includes(before));
    const took = performance.now() - start;
    await new Promise((resume) => setTimeout(resume, 700));
    return took;
}
"""
JUMP = f"async (n) => {{ {HELPERS} return timed(() => $('jump').onchange($('jump').value = n)) }}"
SEARCH = f"""async (q) => {{ {HELPERS}
    $('q').value = q;
    return timed(() => $('search').requestSubmit());
}}"""
SCROLL = f"""async (count) => {{ {HELPERS}
    for (const end = tiles()[0].place + count; !(tiles()[0]?.place >= end); await frame()) {{
        if (tiles().at(-1)?.getBoundingClientRect().bottom > innerHeight) scrollBy(0, innerHeight);
    }}
}}"""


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


def page_times(address: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.wait_for_selector(".tile")
        page.locator("#count", has_not_text="+").wait_for()
        months = page.locator("#jump option").count()
        show("a jump to a month", [page.evaluate(JUMP, n * 37 % months) for n in range(1, 21)])

        session, sizes = page.context.new_cdp_session(page), []
        session.send("Performance.enable")
        page.evaluate(JUMP, 0)
        for _ in range(5):
            page.evaluate(SCROLL, 2000)
            session.send("HeapProfiler.collectGarbage")
            metrics = {
                m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]
            }
            sizes.append(f"{metrics['JSHeapUsedSize'] / 1e6:.1f} MB and {metrics['Nodes']} nodes")
        print("after each 2,000 tiles:", "; ".join(sizes))

        with Path(__file__).with_name("presence.tsv").open(encoding="utf-8") as file:
            texts = [row["ko"] for row in csv.DictReader(file, delimiter="\t")][::2]
        show("a search, from Enter to its tiles", [page.evaluate(SEARCH, text) for text in texts])


def show(name: str, milliseconds: list[float]) -> None:
    print(
        f"{name}: {median(milliseconds):.0f} ms, 90% in {quantiles(milliseconds, n=10)[-1]:.0f} ms"
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    serve = [*SEARCHLITE, "serve", "--no-open", "--no-watch", "--library", sys.argv[1]]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            with tempfile.TemporaryDirectory() as folder:
                page_times(address := server.stdout.readline().strip())
                main(sys.argv[1], Path(sys.argv[2]), Path(folder), address)
        finally:
            server.terminate()
