"""The page, in headless Chromium."""

import math
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright
from support import captions, eventually, exif, photo, scores, serving, sql, video

from searchlite import Library

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
expect.set_options(timeout=15_000)
JEJU = {1: "N", 2: (33.46,), 3: "E", 4: (126.5,)}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens an address, and fails the test on a script's error or a request to elsewhere."""
    pages, faults = [], []

    def opened(address, locale="en-US", **options):
        pages.append(page := browser.new_page(locale=locale, **options))
        own = address.split("?")[0]
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda r: r.url.startswith((own, "data:")) or faults.append(r.url))
        page.goto(address)
        expect(page.locator("#results > *").first).to_be_attached()
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(visit, served):
    opened = visit(served)
    expect(opened.locator(".tile")).to_have_count(5)
    return opened


@pytest.fixture(scope="module")
def album(checkpoints, tmp_path_factory):
    """The address of a library that no test changes: 20 photos in each month of 2024."""
    folder = tmp_path_factory.mktemp("album")
    for n in range(240):
        tags = exif(
            {0x0110: "X"}, {0x9003: f"2024:{n // 20 + 1:02}:{n % 20 + 1:02} 18:00:00"}, JEJU
        )
        photo(
            folder / ("a" if n % 2 else "b") / "사진" / f"{n // 120}월여행" / f"{n}.jpg",
            n,
            exif=tags,
        )
    photo(folder / "a" / "사진" / "IMG_20230105_101010.jpg", 999)
    video(folder / "a" / "사진" / "20220101_101010.webm", [(1, 4), (2, 4)])
    video(folder / "a" / "사진" / "20210101_101010.avi", [(3, 1)])
    with pytest.MonkeyPatch.context() as patch, Library(folder / "library") as library:
        patch.setenv("SEARCHLITE_CACHE", str(checkpoints / "cache"))
        library.ingest(folder / "a" / "사진", folder / "b" / "사진", model=checkpoints / "tiny")
        library.add_caption("초코", 1)
        with serving("--no-watch", "--library", library.folder) as address:
            yield address


def shows(page, photos):
    """Waits until the grid holds these."""
    for place, wanted in enumerate(photos):
        expect(page.locator(".tile img").nth(place)).to_have_attribute("alt", wanted.path.name)
    expect(page.locator(".tile")).to_have_count(len(photos))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def focused(page):
    return page.locator(".tile button:focus img")


def test_results_follow_typing_and_back_returns(page, filled):
    page.keyboard.type("a dog")
    page.wait_for_url("**q=a+dog*")
    shows(page, filled.search("a dog"))
    page.go_back()
    shows(page, filled.newest())
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_korean_composition_is_not_broken(visit, album):
    page = visit(album)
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


def test_a_slow_old_reply_never_replaces_a_newer_one(visit, album):
    page, held = visit(album), []
    page.route("**/api/listings?q=old*", lambda route: held.append(route))
    with page.expect_request("**/api/listings?q=old*"):
        page.get_by_role("searchbox").fill("old")
    page.get_by_role("searchbox").fill("2024-03")
    expect(page.locator("#count")).to_have_text("20 photos")
    held[0].fulfill(json={"count": 0, "matches": 0, "complete": True, "months": [], "places": {}})
    page.wait_for_timeout(300)
    expect(page.locator("#count")).to_have_text("20 photos")


def test_search_by_a_dropped_photo_and_errors_in_korean(visit, album, tmp_path):
    def drop(content):
        make = """bytes => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([new Uint8Array(bytes)], "photo"));
            return dropped;
        }"""
        page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(make, content)})

    page = visit(album, "ko-KR")
    drop([1, 2, 3])
    expect(page.get_by_role("status")).to_have_text("읽을 수 있는 사진 파일이 아니에요.✕")
    drop(list(photo(tmp_path / "query.png", 30).read_bytes()))
    expect(page.locator(".tile img").first).to_have_attribute("alt", "30.jpg")
    page.goto(f"{album}&after=soon")
    expect(page.locator(".empty")).to_contain_text("처리하지 못했어요")


def test_from_an_empty_library_to_a_corrected_name_and_a_zip(visit, tiny, photos, tmp_path):
    with Library() as library:
        library.ingest(photos, model=tiny)
    for n in range(6):
        tags = exif({0x0110: "X"}, {0x9003: f"202{n % 2}:07:0{n + 1} 12:00:00"}, JEJU)
        photo(tmp_path / "내 사진" / f"{n}.jpg", n, exif=tags)
    with serving() as address, library:
        page = visit(address, "ko-KR")
        press(page, "폴더 고르기")
        page.get_by_label("폴더 경로").fill(str(tmp_path))
        page.keyboard.press("Enter")
        page.locator("#subfolders").get_by_text("내 사진").click()
        expect(page.get_by_role("alert")).to_contain_text("6개")
        press(page, "이 폴더 추가")
        expect(page.get_by_role("status")).to_contain_text("내 사진: 6개를 추가했어요")
        photo(tmp_path / "내 사진" / "later.jpg", 9)

        page.get_by_role("searchbox").fill("2020년 여름 제주")
        expect(page.locator("#count")).to_have_text("3장")
        page.get_by_label("2.jpg 선택").check()
        page.get_by_label("이름이나 설명").fill("초쿄")
        press(page, "학습")
        page.reload()
        expect(page.get_by_role("status")).to_contain_text("“초쿄” 배우는 중")
        expect(page.get_by_role("status")).to_contain_text("학습을 마쳤어요")
        expect(page.get_by_role("searchbox")).to_have_value("2020년 여름 제주")
        with page.expect_download() as download:
            press(page, "모두 받기")
        assert zipfile.ZipFile(download.value.path()).namelist() == ["4.jpg", "2.jpg", "0.jpg"]

        press(page, "이름 가르치기")
        page.locator(".card").click()
        page.get_by_label("새 이름").fill("초코")
        press(page, "이름 바꾸기")
        expect(page.get_by_role("heading", level=1)).to_have_text("초코")
        page.get_by_role("button", name="맞아요").first.click()
        expect(page.get_by_role("button", name="이름 떼기")).to_have_count(2)
        page.get_by_role("button", name="아니에요").first.click()
        expect(page.get_by_role("button", name="취소")).to_have_count(1)
        assert (len(library.captions()), len(library.rejections())) == (2, 1)
        page.once("dialog", lambda question: question.accept())
        press(page, "이름 지우기")
        expect(page.locator(".empty")).to_contain_text("아직 가르친 이름이 없어요")
        page.locator("#home").click()
        expect(page.locator("#count")).to_have_text("7장")


def test_photos_that_arrive_are_shown_once_and_do_not_move_the_view(page, filled, photos):
    seen = """async () => {
        const seen = [];
        for (scrollTo(0, 0); ; scrollBy(0, 700)) {
            await new Promise((resume) => setTimeout(resume, 150));
            for (const img of document.querySelectorAll(".tile img"))
                seen[img.closest(".tile").place] = img.alt;
            if (scrollY + innerHeight >= document.body.scrollHeight - 1) return seen;
        }
    }"""
    for seed in range(5, 130):
        photo(photos / f"{seed}.jpg", seed)
    filled.ingest()
    expect(page.locator("#count")).to_have_text("130 photos")
    page.evaluate("scrollTo(0, 2000)")
    watched = page.get_by_alt_text(filled.newest(70)[-1].path.name, exact=True)
    before = watched.bounding_box()["y"]
    for seed in range(130, 190):
        photo(photos / f"{seed}.jpg", seed)
    filled.ingest()
    expect(page.locator("#count")).to_have_text("190 photos")
    assert watched.bounding_box()["y"] == pytest.approx(before, abs=2)
    assert page.locator(".tile").count() < 70
    eventually(lambda: page.evaluate(seen) == [p.path.name for p in filled.newest(None)])


def test_back_and_reload_keep_the_search_the_place_and_the_open_photo(visit, album):
    page = visit(f"{album}&q=2024년")
    page.get_by_label("Jump to a month").select_option(label="March 2024")
    tile = page.get_by_alt_text("55.jpg", exact=True)
    expect(tile).to_be_in_viewport()
    place = page.evaluate("scrollY")
    tile.click()
    press(page, "More like this")
    page.wait_for_url("**like=*")
    for move in (page.go_back, page.reload):
        move()
        expect(page.locator("#name")).to_have_text("55.jpg")
        assert page.evaluate("scrollY") == pytest.approx(place, abs=2)
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("searchbox")).to_have_value("2024년")

    large = []
    page.on("request", lambda request: "/large" in request.url and large.append(request))
    tile.click()
    page.evaluate("for (let n = 0; n < 40; n++) document.getElementById('next').click()")
    expect(page.locator("#name")).to_have_text("15.jpg")
    page.keyboard.press("Escape")
    expect(focused(page)).to_have_attribute("alt", "15.jpg")
    expect(focused(page)).to_be_in_viewport()
    assert len(large) < 5


def test_chips_suggestions_dates_folders_and_order(visit, album):
    page = visit(f"{album}&q=2024년 3월 제주 초코&sort=date")
    expect(page.locator(".chip")).to_have_text(
        ["WhenMar 1, 2024 – Mar 31, 2024 ✕", "Place제주 ✕", "Looking for초코 ✕"]
    )
    expect(page.locator(".tile")).to_have_count(20)  # the weak ones too, whatever the order
    press(page, "Remove 초코")
    expect(page.locator(".badge")).to_have_text(["place"] * 20)
    page.get_by_role("searchbox").fill("")
    page.wait_for_url(lambda url: "sort" not in url)

    for typed, offered in (("바다 초", "초코name"), ("1월여", "1월여행/"), ("제", "제주place")):
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("#suggestions li").first).to_contain_text(offered)
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("searchbox")).to_have_value("제주")

    page.get_by_label("From", exact=True).fill("2024-03-05")
    page.get_by_label("To", exact=True).press_sequentially("030520")
    expect(page.locator("#count")).to_have_text("196 photos")
    page.keyboard.type("24")
    expect(page.locator("#count")).to_have_text("1 photo")
    labels = page.locator("#folder option").all_text_contents()
    assert [re.sub("— .*/", "", label) for label in labels[1:5]] == [
        *("사진 a", "\u20030월여행", "\u20031월여행", "사진 b")
    ]


def test_zoom_swipe_guessed_dates_and_videos(visit, album):
    page = visit(f"{album}&before=2024-01-02")
    page.get_by_alt_text("0.jpg", exact=True).click()
    expect(page.locator("#facts")).to_contain_text("Jeju")
    page.mouse.move(400, 300)
    page.mouse.wheel(0, -400)
    eventually(lambda: page.evaluate("large.getBoundingClientRect().width") > 2000)
    page.mouse.dblclick(400, 300)
    page.mouse.down()
    page.mouse.move(200, 300)
    page.mouse.up()
    expect(page.locator("#facts mark")).to_have_text("guessed from its name")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#excuse")).to_contain_text("cannot play")

    def at_six(route):
        route.fulfill(json=[row | {"at": 6, "score": 0.2} for row in route.fetch().json()])

    page.route("**/api/listings/*", at_six)
    page.goto(f"{album}&q=2022-01")
    page.locator(".tile").click()
    expect(page.locator("video")).to_be_visible()
    assert page.evaluate("document.querySelector('video').currentTime") >= 6


def test_the_keyboard_reaches_everything_at_a_phones_width(visit, album):
    page = visit(f"{album}&q=2024년 제주&like=1", "ko-KR", viewport={"width": 390, "height": 800})
    for control in page.locator("header, nav, #summary").locator("button, select, input").all():
        box = control.bounding_box()
        assert not box or 0 <= box["x"] <= 390 - box["width"]
    page.goto(album)
    page.locator(".tile button").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Space", "ArrowUp", "Space"):
        page.keyboard.press(key)
        page.wait_for_timeout(50)
    expect(focused(page)).to_have_attribute("alt", "238.jpg")
    page.keyboard.press("Tab")
    expect(page.locator("#caption")).to_be_focused()
    page.get_by_role("searchbox").press("Escape")
    with page.expect_download() as download:
        press(page, "zip 받기")
    assert zipfile.ZipFile(download.value.path()).namelist() == ["235.jpg", "238.jpg"]


def test_the_large_view_edits_captions_and_shows_markup_as_text(page, filled):
    first, second = filled.newest(2)
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    filled.add_caption(markup, second.id)
    page.locator(".tile button").first.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(str(first.path))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#facts")).to_contain_text(f"{second.path}Captions{markup}")
    expect(page.locator("#facts b, #facts img")).to_have_count(0)
    page.wait_for_selector(f"#large[src*='photos/{second.id}/large']")
    page.get_by_label("Add a caption").fill("meant for this one")
    for name in ("Previous", "Next"):
        press(page, name)
    expect(page.get_by_label("Add a caption")).to_have_value("")
    press(page, f"Remove {markup}")
    page.get_by_label("Add a caption").fill("right")
    press(page, "Save")
    expect(page.locator("#facts")).to_contain_text("Captionsright")
    assert captions(filled) == {(second.path.name, "right")}


def test_a_double_click_and_a_failed_training_can_be_undone(page, filled, home):
    before, notices = scores(filled), page.get_by_role("status")
    page.set_viewport_size({"width": 400, "height": 400})
    page.get_by_label("Select 0.jpg").check()
    place = page.evaluate("scrollTo(0, 300), scrollY")
    page.get_by_label("A name or caption").fill("초코")
    page.evaluate("for (const _ of [1, 2]) document.getElementById('caption-only').click()")
    expect(notices).to_have_text("Saved “초코”.Undo✕")
    page.wait_for_timeout(300)
    assert page.evaluate("scrollY") == place > 0
    press(page, "Undo")
    expect(notices).to_contain_text("Undone")
    assert filled.captions() == []

    sql(home, "CREATE TRIGGER no BEFORE INSERT ON heads BEGIN SELECT raise(FAIL, 'no'); END")
    page.get_by_label("Select 0.jpg").check()
    page.get_by_label("A name or caption").fill("보리")
    press(page, "Train")
    expect(notices).to_contain_text("“보리” is saved, but not learned")
    press(page, "Undo")
    eventually(lambda: filled.captions() == [])
    assert scores(filled) == before


def test_files_that_are_gone_or_offline_say_so_and_duplicates_name_the_keeper(
    page, filled, photos, tmp_path
):
    for name in ("0", "1"):
        shutil.copy(photos / f"{name}.jpg", photos / f"again{name}.jpg")
    photo(tmp_path / "drive" / "far.jpg", 9)
    filled.ingest(photos, tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    for name in ("1.jpg", "2.jpg"):
        (photos / name).unlink()
    for badge, excuse in (("offline", "unplugged"), ("file missing", "deleted")):
        page.locator(".tile", has_text=badge).click()
        expect(page.locator("#excuse")).to_contain_text(excuse)
        expect(page.get_by_role("link", name="Download")).to_be_hidden()
        page.keyboard.press("Escape")
    page.get_by_alt_text("again1.jpg").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == (photos / "again1.jpg").read_bytes()
    page.keyboard.press("Escape")

    press(page, "Duplicates")
    size = f"{math.ceil((photos / '0.jpg').stat().st_size / 1000)} kB"
    lines = [f"{photos / name} (96×64, {size})" for name in ("0.jpg", "again0.jpg")]
    expect(page.get_by_role("listitem")).to_have_text([f"Keep (the oldest) {lines[0]}", lines[1]])
    expect(page.locator("section h2")).to_contain_text(f"frees {size}")
