"""The words that ask for videos, or for screenshots."""

import re
from typing import Literal

from searchlite.language.requests import without_request

Kind = Literal["photo", "video"]

_NO_VIDEOS = re.compile(
    r"(?<!\S)(?:동?영상|비디오)[은는]? ?(?:말고|빼고|제외(?:하고)?)(?!\S)"
    r"|,? ?\b(?:but )?(?:no|not|without|except) videos?(?=$| -)",
    re.IGNORECASE,
)
_BOTH = re.compile(
    r"사진(?:과|이랑|이나|하고|,| 및|/)? ?동?영상|동?영상(?:과|이랑|이나|하고|,| 및|/) ?사진"
    r"|(?:photo|picture|pic)s? (?:and|or|&) videos?|videos? (?:and|or|&) (?:photo|picture|pic)s?",
    re.IGNORECASE,
)
_KOREAN_VIDEO = re.compile(r"(?:동영상|(?<![가-힣])(?:영상|비디오))들?[을이은만도]?(?![가-힣])")
_ENGLISH_VIDEO = re.compile(r"\b(?:video clips?|videos?)\b", re.IGNORECASE)
_SCREENSHOT = re.compile(
    r"screen[ _-]?(?:shot|cap)s?(?![a-z])|스크린[ _]?샷|스샷|캡[처쳐]|スクリーンショット|截屏|截图"
    r"|bildschirmfoto|capture d.écran|captura de pantalla",
    re.IGNORECASE,
)


def split_kind(text: str) -> tuple[Kind | None, str]:
    """And the rest. "A video game" and 영상 통화 are things to look for."""
    if (rest := _NO_VIDEOS.sub("", text)) != text:
        return "photo", rest.strip().removesuffix("사진").strip()
    text = _BOTH.sub(lambda both: "photos" if both[0].isascii() else "사진", text)
    # The word asks for a kind wherever "photos" would be no more than a request.
    stand_in = "이미지" if re.search("[가-힣]", text) else "snaps"
    for word in (_KOREAN_VIDEO, _ENGLISH_VIDEO):
        if word.fullmatch(text):
            return "video", ""
        if word.search(text):
            asked = " ".join(word.sub(f" {stand_in}", text).split())
            if stand_in not in (rest := without_request(asked)):
                return "video", rest
            if "동영상" in text or text.lower().startswith("videos "):
                return "video", " ".join(rest.replace(stand_in, "").split())
    return None, text


def is_screenshot_word(word: str) -> bool:
    return bool(_SCREENSHOT.fullmatch(word))


def names_a_screenshot(name: str) -> bool:
    return bool(_SCREENSHOT.search(name))
