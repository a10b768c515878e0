"""Parts what is wanted from what is to be left out."""

import re
from collections.abc import Callable

from searchlite.language.words import stems_of

_KOREAN = re.compile(
    r" ?(?:(?P<instead>말고|(?<=[ 이가])아닌|아니고|아니라|빼고|빼곤|제외하고|제외한|제외)"
    r"[는도]?\b"
    r"(?! ?(?:있|계신|계시))"  # 김밥 말고 있는 is rolling it
    r"|(?:(?:하나도|한 ?명도|한 ?점|전혀) )?(?:없는|없이|없던|없을 ?때"
    r"|안 ?(?:나온|나오는|보이는|찍힌|찍은|들어간|쓴|낀|입은|신은)"
    r"|(?:나오|보이|찍히?|들어가|쓰|끼|입|신)지 ?않[은는])\b) ?"
)
# With 없는 or 빼고 these describe: an endless sea, a seedless melon, a tongue stuck out.
_IDIOMS = "끝 맛 재미 정신 표정 힘 겁 철 씨 소매 테 뼈 틈 빈틈 수 말 이 혀 살 땀".split()
_MINUS = re.compile(r'(?:^| )-([^\W\d]\w*|"[^"]+")')  # as in a web search
_JOINED = re.compile(r"(?:이랑|랑|하고|와|과|이나|나|도|,)$")

_ENGLISH = re.compile(
    r",? ?(?<![\w-])(?:without(?: any)?|with no|(?:but|and) not?"
    r"|except(?: for)?|excluding|other than"
    r"|not(?! (?:only|very|so|too|quite|yet|\w+ing)\b)"
    r"|no(?! (?:parking|smoking|entry|swimming|fishing|trespassing|hands|\d|.*\bsigns?\b)))"
    r" (?P<left>.+?)(?=$|,(?!.* (?:or|and|no) )"
    r"| (?:in|on|at|near|from|during|last|this|around|is|are|\w+ing)\b)"
    r"(?: in (?:it|them|sight)\b| around\b)?",
    re.IGNORECASE,
)
# In a longer text, such as a caption, "no shirt" is part of what it describes.
_LONGEST_ENGLISH = 8


def split_negation(text: str, is_thing: Callable[[str], bool]) -> tuple[str, list[str]]:
    """What is wanted, and each thing to leave out."""
    left_out, text = [found.strip('"') for found in _MINUS.findall(text)], _MINUS.sub("", text)
    if re.search("[가-힣]", text):
        position = 0
        while marker := _KOREAN.search(text, position):
            kept, things = _negated(text[: marker.start()], marker, is_thing)
            position = len(kept) if things else marker.end()
            if things:
                text, left_out = f"{kept} {text[marker.end() :]}", left_out + things
    if len(text.split()) <= _LONGEST_ENGLISH or "," in text:
        for match in reversed(list(_ENGLISH.finditer(text))):
            described = re.search(r"\b(?:is|are|do|does|did|says?|saying)$", text[: match.start()])
            if not described and len(match["left"].split()) <= 4:
                things = re.split(
                    r", (?:or |and )?(?:no )?| (?:or|and|nor) (?:no )?", match["left"]
                )
                left_out = [
                    "people" if t in ("one", "anyone", "anybody") else t for t in things
                ] + left_out
                text = text[: match.start()] + text[match.end() :]
    return " ".join(text.split()), left_out


def _negated(
    before: str, marker: re.Match[str], is_thing: Callable[[str], bool]
) -> tuple[str, list[str]]:
    """What stays of the words before a marker, and the things that it negates."""

    def noun(word: str) -> str | None:
        stems = ["사람"] if word == "아무도" else stems_of(word.rstrip(","))
        return next((stem for stem in stems if stem not in _IDIOMS and is_thing(stem)), None)

    words, things = before.split(), list[str]()
    if words and words[-1] in _IDIOMS:
        return before, []
    # One noun, or several that are joined: 사람이랑 차 없는.
    while words and (not things or _JOINED.search(words[-1])) and (thing := noun(words[-1])):
        if things and thing == words[-1]:
            break
        things.insert(0, thing)
        words.pop()
    if marker["instead"] and marker.string[marker.end() :].strip() and len(things) < 2:
        # All that describes the one thing: 검은 고양이 말고 흰 고양이. Not where it was: 제주에서.
        describing = list[str]()
        while words and (
            (not things and not describing) or not re.search("에서?$|[때날]$", words[-1])
        ):
            describing.insert(0, words.pop())
        things = [" ".join([*describing, *things])] if describing else things
    return " ".join(words), things
