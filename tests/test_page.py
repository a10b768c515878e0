"""The page, in headless Chromium."""

import math
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import photo, scores

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser, served):
    opened, faults = browser.new_page(locale="en-US"), []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("request", lambda r: r.url.startswith(served.split("?")[0]) or faults.append(r.url))
    opened.goto(served)
    expect(opened.locator(".tile")).to_have_count(5)
    yield opened
    opened.close()
    assert faults == []


def shows(page, photos):
    """Waits until the grid holds these, with the matches first."""
    ordered = sorted(photos, key=lambda photo: not getattr(photo, "match", True))
    for place, wanted in enumerate(ordered):
        expect(page.locator(".tile img").nth(place)).to_have_attribute("alt", wanted.path.name)
    expect(page.locator(".tile")).to_have_count(len(ordered))


def test_results_follow_typing_and_back_returns(page, filled):
    page.keyboard.type("a dog")
    page.wait_for_url("**q=a+dog*")
    shows(page, filled.search("a dog"))
    page.go_back()
    shows(page, filled.newest())
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_korean_composition_is_not_broken(page):
    keyboard = page.context.new_cdp_session(page)
    for steps in (["ㄱ", "고"], ["ㅇ", "야", "양"]):
        for step in steps:
            keyboard.send(
                "Input.imeSetComposition", {"text": step, "selectionStart": 1, "selectionEnd": 1}
            )
            page.wait_for_timeout(200)
        keyboard.send("Input.insertText", {"text": steps[-1]})
    expect(page.get_by_role("searchbox")).to_have_value("고양")
    page.wait_for_url("**q=%EA%B3%A0%EC%96%91*")


def test_a_slow_old_reply_never_replaces_a_newer_one(page, filled):
    held = []
    page.route("**/api/search?q=old*", lambda route: held.append(route))
    with page.expect_request("**/api/search?q=old*"):
        page.get_by_role("searchbox").fill("old")
    page.get_by_role("searchbox").fill("new")
    page.wait_for_url("**q=new*")
    shows(page, filled.search("new"))
    held[0].fulfill(json={"results": [], "more": False})
    page.wait_for_timeout(300)
    shows(page, filled.search("new"))


def test_search_by_a_dropped_photo(page, tmp_path):
    content = list(photo(tmp_path / "query.png", 3).read_bytes())
    make = """bytes => {
        const dropped = new DataTransfer();
        dropped.items.add(new File([new Uint8Array(bytes)], "photo"));
        return dropped;
    }"""
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(make, content)})
    expect(page.get_by_role("heading", name="Matches", exact=True)).to_be_visible()
    expect(page.locator(".tile img").first).to_have_attribute("alt", "3.jpg")


def test_the_large_view_by_keyboard_with_markup_as_text(page, filled):
    first, second = filled.newest(2)
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    filled.add_caption(markup, second.id)
    page.locator(".tile button").first.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(str(first.path))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#facts")).to_contain_text(f"{second.path}Captions{markup}")
    expect(page.locator("#facts b, #facts img")).to_have_count(0)
    page.wait_for_selector(f"#large[src*='photos/{second.id}/large']")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == second.path.read_bytes()
    page.get_by_role("button", name="More like this").click()
    shows(page, filled.search(second))


def test_teaching_and_undo(page, filled):
    before = scores(filled)
    page.get_by_role("checkbox", name="Select 2.jpg").check()
    page.get_by_label("A name or caption").fill("초코")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_role("status")).to_contain_text("Learned “초코”")
    expect(page.locator(".tile").first).to_have_text("caption")
    assert filled.status().heads == 1
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert (filled.status().heads, filled.captions(), scores(filled)) == (0, [], before)


def test_scrolling_loads_more_and_duplicates_are_listed(page, filled, photos, browser, served):
    for seed in range(5, 130):
        photo(photos / f"{seed}.jpg", seed)
    for name in ("again.jpg", "gone.jpg"):
        shutil.copy(photos / "0.jpg", photos / name)
    filled.ingest()
    page.reload()
    for count in (60, 120):
        page.locator(".tile").nth(count - 1).scroll_into_view_if_needed()
    expect(page.locator(".tile")).to_have_count(130)
    (photos / "gone.jpg").unlink()
    page.get_by_role("button", name="Duplicates").click()
    facts = f"(96×64, {math.ceil((photos / '0.jpg').stat().st_size / 1000)} kB)"
    lines = [f"{photos / '0.jpg'} {facts}", f"{photos / 'again.jpg'} {facts}"]
    expect(page.get_by_role("listitem")).to_have_text([f"Keep {lines[0]}", lines[1]])
    korean = browser.new_page(locale="ko-KR")
    korean.goto(served)
    korean.get_by_role("button", name="중복 사진").click()
    expect(korean.get_by_role("listitem")).to_have_text([f"남길 파일 {lines[0]}", lines[1]])
    korean.close()
