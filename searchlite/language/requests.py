"""Drops the words that ask for photos and say nothing of what is in them."""

import re

from searchlite.language import dictionary
from searchlite.language.morphemes import morphemes

_AMOUNT = r"(?: ?(?:좀|다|전부|모두|싹|몇 ?장|한 ?장|하나)\b)*"
_KOREAN_ASKING = re.compile(
    rf"{_AMOUNT} ?(?:좀 ?)?(?:"
    r"(?:보여|찾아|검색 ?해|띄워|골라|모아|꺼내) ?"
    r"(?:줘|죠|주세요|주라고|줄래|주라|주실래|주시겠어|줄 ?수 ?있(?:어|니|을까)|봐(?: ?줘)?|달라고)"
    r"|\b(?:보고 ?싶(?:어|다|은데)|어디 ?(?:있(?:어|지|더라|니)|갔(?:어|지))"
    r"|어딨(?:어|지)|검색|찾기)"
    r"|(?:(?<=사진)|(?<=거)) ?(?:있(?:어|나|니|을까)|없(?:나|어|니))"
    r")요?$"
    rf"|(?<=사진){_AMOUNT}$|(?<=사진들){_AMOUNT}$| 좀$"
)
_KOREAN_PHOTOS = re.compile(
    r"(?:^| )(사진|이미지|포토)들?(?:[을이은만도]|만을)?$|(?<=[은던온힌]) ?(?:거|것)들?만?$"
)
# What joins a subject to "photo": 고양이가 나온, 제주에서 찍은.
_KOREAN_SHOWING = re.compile(
    r"(?:^|(?<!\b안) )(?:같이 |함께 )?(?:나온|나오는|나왔던|찍힌|담긴|보이는"
    r"|들어간|들어 ?있는|있는|관련된?|찍은|찍었던|찍어 ?[둔논]|찍어 ?놓은|촬영한)$"
)
_KOREAN_TAKEN = re.compile(
    r"(?:(?<=[에서때날])|^) ?(?:찍은|찍었던|찍어 ?[둔논]|촬영한|촬영된)(?= )"
)

_PHOTOS = r"(?:photos?|photographs?|pictures?|pics?|images?|shots|snaps)"
_ENGLISH_ASKING = re.compile(
    r"(?:please )?(?:(?:can|could|would) (?:you|u) )?(?:please )?"
    r"(?:(?:show|find|get|give) (?:me|us)|search for"
    r"|(?:i'?m |i am )?look(?:ing)? for|pull up|where (?:is|are)"
    rf"|i(?:'d| would)? (?:want|need|like)(?: to see)?|do (?:i|we) have"
    rf"|(?:show|find|get|search)(?=.*\b{_PHOTOS}\b)|find(?= (?:my|our|all|the|an?) ))"
    r"(?: (?:all(?: of)?|some|any))? ",
    re.IGNORECASE,
)
_ENGLISH_PHOTOS_OF = re.compile(
    rf"(?:(?:all|some|any|the|my|our|an?) )*{_PHOTOS}(?: (?:that )?(?:(?:i|we) took|taken))?"
    r"(?: (?:of|showing|containing|with(?! no))\b|(?= (?:from|in|at|on|near|during|without|with no"
    r"|since|before|after|between|last|this|yesterday|today)\b)|$) ?",
    re.IGNORECASE,
)
# Not where someone in the picture takes, holds or poses for one.
_ENGLISH_TRAILING = re.compile(
    rf"(?<!\ba)(?<!\ban)(?<!ing)(?<!take)(?<!takes)(?<!\bfor)(?<!\bat)(?<!\bof)(?<!\bthe)"
    rf"(?<!their)(?<!\bhis)(?<!\bher) {_PHOTOS}(?: (?:(?:i|we) took|taken))?"
    r"(?=$| (?:from|in|at|on|without|with no|since|before|after|between|last|this)\b)",
    re.IGNORECASE,
)
# With nothing to look for, the newest come first.
_EVERY_PHOTO = re.compile("모든|전부|전체|최근에?|최신|요즘|recent|latest|newest", re.IGNORECASE)
_LONGEST_SUBJECT = 3  # in words; in a longer text, "photos" is part of the description


def without_request(text: str) -> str:
    """Empty where all of it is a request. A lone 사진 is a thing to look for."""
    bare = text.rstrip("?!.~ ")
    rest = _korean(bare.removeprefix("혹시 ")) if re.search("[가-힣]", bare) else _english(bare)
    if _EVERY_PHOTO.fullmatch(rest):
        return ""
    return text if rest == bare or (not rest and " " not in bare and len(bare) < 3) else rest


def _korean(text: str) -> str:
    asked = _KOREAN_ASKING.sub("", text)
    rest = _KOREAN_TAKEN.sub("", asked).strip()
    if not (photos := _KOREAN_PHOTOS.search(rest)):
        return rest if asked == text else re.sub("(?<=..)[을를]$", _unless_noun, rest)
    subject = rest[: photos.start()]
    if showing := _KOREAN_SHOWING.search(subject):
        subject = subject[: showing.start()]
        last = morphemes(subject)[-1] if subject else None
        if last and last.tags[-1] == "EC":  # 앉아 있는
            return rest
        return subject[: last.start] if last and last.tags[0] in ("JKS", "JKO") else subject
    if subject and photos[1] and dictionary.is_word(subject.split()[-1] + photos[1]):
        return f"{subject} {photos[1]}"  # 가족 사진 and 증명 사진 are kinds of picture
    return subject.removesuffix("의") if len(subject) > 2 else subject


def _unless_noun(match: re.Match[str]) -> str:
    return match[0] if dictionary.is_word(match.string.split()[-1]) else ""


def _english(text: str) -> str:
    rest = re.sub(r",? please$", "", text, flags=re.IGNORECASE)
    if asking := _ENGLISH_ASKING.match(rest):
        rest = rest[asking.end() :]
    if (photos := _ENGLISH_PHOTOS_OF.match(rest)) and (asking or " " in rest):
        rest = rest[photos.end() :]
    elif trailing := _ENGLISH_TRAILING.search(rest):
        subject = re.sub(r"^(?:(?:all|some|the|my|our) )+", "", rest[: trailing.start()])
        if asking or len(subject.split()) <= _LONGEST_SUBJECT:
            rest = subject + rest[trailing.end() :]
    return (
        re.sub(r"\b(?:(?:i|we) took|taken) (?=in|at|on|last|during)", "", rest)
        if rest != text
        else rest
    )
