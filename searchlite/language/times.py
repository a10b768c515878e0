"""Finds the times that a Korean or English text states."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any

from searchlite.language.periods import DAY, Mention, Period, month, periods, week

_NUMBERS = {
    word: number
    for number, words in enumerate(
        [
            *("한 일 a an one", "두 이 two", "세 삼 three", "네 사 four", "다섯 오 five"),
            *("여섯 육 six", "일곱 칠 seven", "여덟 팔 eight", "아홉 구 nine", "열 십 ten"),
        ],
        1,
    )
    for word in words.split()
}
_UNITS = {"일": "day", "주": "week", "주일": "week", "달": "month", "개월": "month", "년": "year"}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_HOLIDAYS = {
    "chuseok": "추석|한가위|chuseok",
    "seollal": "설날|구정|설|seollal|(?:lunar|korean|chinese) new year",
    "christmas eve": "크리스마스 ?이브|christmas eve",
    "christmas": "크리스마스|성탄절|(?:christmas|xmas)(?: day)?",
    "new year's eve": "new year'?s eve",
    "new year": "새해(?: 첫날)?|신정|new year(?:'?s)?(?: day)?",
    "buddha": "부처님 ?오신 ?날|석가탄신일|초파일",
    "children": "어린이 ?날|children'?s day",
    "parents": "어버이 ?날",
    "teachers": "스승의 ?날",
    "independence": "삼일절",
    "memorial": "현충일",
    "liberation": "광복절",
    "foundation": "개천절",
    "hangul": "한글 ?날",
    "valentine": "[발밸]렌타인(?: ?데이)?|밸런타인(?: ?데이)?|valentine'?s(?: day)?",
    "halloween": "[할핼]러윈|할로윈(?: ?데이)?|halloween",
    "thanksgiving": "추수감사절|thanksgiving",
    "easter": "부활절|easter",
    "year end": "연말",
    "year start": "연초",
}

_NUMBER = rf"(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_YEAR = r"((?:19|20)\d\d)"
_BETWEEN_PARTS = re.compile(r"(?:'?s|,|의| of(?: the)?| the)? ?")
_PARTICLE = re.compile(
    r"(?:휴가|방학)?(?: ?(?:때|날|쯤|경|즈음|무렵|동안|연휴|간|내내))*"
    r"(?:에서|에는|에도|에|엔|의|은|는|꺼|거|이?나|이?랑|과|와|하고|'?s)?(?![\w-])"
)
_PREPOSITION = re.compile(
    r"\b(in|on|from|during|of|over|around|at|since|before|after|until|between) (?:the )?$"
)
_UP_TO = re.compile(r" ?(?:부터|에서|[~–-]|to |through |until |till |and ) ?")
_ALSO = re.compile(r"(?:이?나|이?랑|과|와|하고|,| or| and) ?")
_RANGE_END = re.compile(r" ?(?:까지|사이)")
_OPEN_END = re.compile(r" ?(?:(부터|이후로?|이래)|(까지)|이?전(?=에|\b))")

Reader = Callable[[re.Match[str], date], Mention | None]


@dataclass(frozen=True)
class Time:
    start: int  # in the text
    end: int
    periods: list[Period]  # any of them


def find_times(text: str, today: date, years: range) -> Iterator[Time]:
    """`years` are those that the photos span, by which a bare number is told from a year."""
    text, position = re.sub("[A-Z]", lambda match: match[0].lower(), text).replace("’", "'"), 0
    for word in re.finditer(r"(?<![\w#$:./-])\w", text):
        if word.start() >= position and (time := _time_at(text, word.start(), today, years)):
            position = time.end
            yield time


def _time_at(text: str, start: int, today: date, years: range) -> Time | None:
    before = _PREPOSITION.search(text, max(0, start - 16), start)
    preposition = before[1] if before else None
    for said, end in reversed(list(_mentions(text, start, today))):
        found, end = _extended(text, said, end, preposition, today, years)
        if found and (rest := _PARTICLE.match(text, end)):
            alone = not (text[:start] + text[rest.end() :]).strip()
            if _is_meant(said, text[:start], text[end:], preposition, alone, years):
                return Time(before.start() if before else start, rest.end(), found)
    return None


def _is_meant(
    said: Mention, before: str, after: str, preposition: str | None, alone: bool, years: range
) -> bool:
    if said.span and after.startswith("의 ") and not after.startswith("의 사진"):
        return False  # 오늘의 메뉴
    if re.match(r" ?(?:달력|패션|스타일|calendar|fashion|style)", after):
        return False
    if not said.weak or (preposition and preposition not in ("of", "at", "on", "over")):
        return True
    if said.month:  # may and march are verbs too, and April and June are names
        return alone and said.month not in (3, 5)
    numbered = re.search(r"\b(?:an?|the|number|no\.?|room|\d+|x) $", before) or after[:2] == " x"
    return alone or (said.year in years and not numbered)


def _extended(
    text: str, said: Mention, end: int, preposition: str | None, today: date, years: range
) -> tuple[list[Period], int]:
    """The periods of `said`, or of the range that it starts, and where that ends."""
    if link := _UP_TO.match(text, end):
        for last, stop in reversed(list(_mentions(text, link.end(), today))):
            is_range = "and" not in link[0] or preposition == "between"
            if found := _range(said, last, today, years) if is_range else []:
                return found, closing.end() if (closing := _RANGE_END.match(text, stop)) else stop
    found = periods(said, today, years.start)
    while found and (also := _also(text, said, end, today)):
        found, end = found + periods(also[0], today, years.start), also[1]
    opening = _OPEN_END.match(text, end)
    side = (
        ("since" if opening[1] else "until" if opening[2] else "before") if opening else preposition
    )
    if not found or side not in ("since", "after", "until", "before"):
        return found, end
    first, after = ([p for p in found if p.start and p.start <= today] or found)[-1]
    sides = {"since": (first, None), "after": (after, None), "until": (None, after)}
    return [Period(*sides.get(side, (None, first)))], opening.end() if opening else end


def _also(text: str, said: Mention, end: int, today: date) -> tuple[Mention, int] | None:
    """Another time of the same kind, which leaves the year to `said`: 작년 봄이랑 여름."""
    link = _ALSO.match(text, end)
    for other, stop in reversed(list(_mentions(text, link.end(), today)) if link else []):
        own = {name: getattr(other, name) for name in ("month", "day", "season", "holiday")}
        own = {name: value for name, value in own.items() if value}
        alike = own and all(getattr(said, name) for name in own) and not (other.year or other.which)
        if alike and _PARTICLE.match(text, stop):
            return replace(said, **own), stop
    return None


def _range(first: Mention, last: Mention, today: date, years: range) -> list[Period]:
    """Each end may leave to the other what they share."""
    if first.span or last.span or first.which:
        starts, ends = (periods(said, today, years.start) for said in (first, last))
        ends = [p for p in ends if starts and p.end and p.end > (starts[-1].start or today)]
        return [Period(starts[-1].start, ends[0].end)] if ends else []
    last = replace(last, month=last.month or (first.month if last.day else None))
    first = replace(first, month=first.month or (last.month if first.day else None))
    if not (stated := first.year or last.year) and not first.month:
        return []
    found = []
    for year in [stated] if stated else years:
        # A range such as December to February runs into the next year.
        for start_year, end_year in ((year, last.year or year), (year - 1, year), (year, year + 1)):
            if first.year in (None, start_year) and last.year in (None, end_year):
                starts = periods(replace(first, year=start_year), today, years.start)
                ends = periods(replace(last, year=end_year), today, years.start)
                if starts and ends and (starts[0].start or today) < (ends[0].end or today):
                    found.append(Period(starts[0].start, ends[0].end))
                    break
    return found


def _mentions(text: str, position: int, today: date) -> Iterator[tuple[Mention, int]]:
    """Ever longer readings of what starts here, each with its end."""
    said: Mention | None = None
    while True:
        for pattern, read in _patterns():
            match = pattern.match(text, position)
            part = read(match, today) if match else None
            if match and part and (longer := said.joined(part) if said else part):
                break
        else:
            return
        said, gap = longer, _BETWEEN_PARTS.match(text, match.end())
        yield said, match.end()
        position = gap.end() if gap else match.end()


def _ago(count: int, unit: str, today: date) -> Mention:
    if unit == "year":
        return Mention(year=today.year - count, last_year=count == 1)
    if unit == "month":
        start = month(today.year, today.month - count).start or today
        return Mention(year=start.year, month=start.month)
    day = today - count * (7 if unit == "week" else 1) * DAY
    return Mention(span=week(day) if unit == "week" else Period(day, day + DAY))


def _counted(match: re.Match[str]) -> tuple[int, str]:
    return _NUMBERS.get(match[1]) or int(match[1] or 1), _UNITS.get(match[2], match[2])


def _latest(match: re.Match[str], today: date) -> Mention:
    count, unit = _counted(match)
    days = count * {"day": 1, "week": 7, "month": 31, "year": 366}[unit]
    return Mention(span=Period(today - days * DAY, today + DAY))


def _numeric(match: re.Match[str], today: date) -> Mention | None:
    """Its groups are a year, a month and a day."""
    year, number, day = (int(part) if part else None for part in match.groups())
    if year is not None and year < 100:
        year += 2000 if year <= today.year % 100 else 1900
    valid = (year or 0) <= today.year + 1 and (number is None or 0 < number < 13) and day != 0
    return Mention(year, number, day) if valid else None


@cache
def _patterns() -> list[tuple[re.Pattern[str], Reader]]:
    """In order of trial."""

    def says(**facts: Any) -> Reader:
        return lambda *_: Mention(**facts)

    def ago(count: int, unit: str) -> Reader:
        return lambda _, today: _ago(count, unit, today)

    def decade(match: re.Match[str], _: date) -> Mention:
        return Mention(span=month(int(match[1]), 1, 120))

    unit = "(주일|개월|일|주|달|년|day|week|month|year)s?"
    table: list[tuple[str, Reader]] = [
        (rf"{_NUMBER} ?{unit} ?(?:전|ago)", lambda m, today: _ago(*_counted(m), today)),
        (rf"(?:최근|지난|last|past) ?{_NUMBER} ?{unit}", _latest),
        (rf"past (){unit}", _latest),
        (rf"(?<=winter ){_YEAR}[-/](?:20)?\d\d()()", _numeric),
        (r"'(\d\d)()()", _numeric),
        (rf"{_YEAR}[-./] ?(\d\d?)(?:[-./] ?(\d\d?))?(?![\d월])\.?", _numeric),
        (rf"{_YEAR}([01]\d)([0-3]\d)", _numeric),
        (r"((?:19|20)\d0)년대", decade),
        (rf"{_YEAR} ?년도?()()", _numeric),
        (r"(\d\d)년(?:도|(?= ?(?:\d\d?월|봄|여름|가을|겨울|추석|설|크리스마스)))()()", _numeric),
        (rf"{_YEAR}(?![\d,.]\d)", lambda m, t: _bare_year(int(m[1]), t)),
        (r"()(\d\d?)(?: ?월달?|(?= ?[~,-] ?\d\d? ?월))()", _numeric),
        (r"()()(\d\d?)(?: ?일날?|st|nd|rd|th|(?![\w:]))", _numeric),
        ("[재제]작년|지지난 ?해", ago(2, "year")),
        ("작년도?|지난 ?해|last year", ago(1, "year")),
        ("올해|금년|이번 ?(?:해|년도?)|this year", ago(0, "year")),
        ("지지난 ?달|저저번 ?달", ago(2, "month")),
        ("(?:지난|저번) ?달|last month", ago(1, "month")),
        ("이번 ?달|this month", ago(0, "month")),
        ("지지난 ?주(?!말)|저저번 ?주(?!말)", ago(2, "week")),
        ("(?:지난|저번) ?주(?!말)|last week(?!end)", ago(1, "week")),
        ("이번 ?주(?!말)|this week(?!end)", ago(0, "week")),
        ("일주일 ?전", ago(1, "week")),
        ("사흘 ?전|그끄제", ago(3, "day")),
        ("그저께|그제|엊그제|이틀 ?전|day before yesterday", ago(2, "day")),
        ("어[제젯] ?밤|last night", lambda _, t: Mention(span=Period(t - DAY, t + DAY))),
        ("어제|어저께|하루 ?전|yesterday", ago(1, "day")),
        ("오늘|today|this (?:morning|afternoon|evening)", ago(0, "day")),
        ("이맘 ?때|this time(?= last year)", lambda _, today: Mention(month=today.month)),
        ("매년|매해|해마다", says(which="every")),
        ("지난|저번|last", says(which="last")),
        ("이번|올(?= ?[봄여가겨초])|this", says(which="this")),
        ("주말|weekend", says(weekdays=range(5, 7))),
        *(
            (f"{korean}요일|{english}", says(weekdays=range(n, n + 1)))
            for n, (korean, english) in enumerate(
                zip("월화수목금토일", _WEEKDAYS.split(), strict=True)
            )
        ),
        *((spellings, says(holiday=name)) for name, spellings in _HOLIDAYS.items()),
        ("봄|spring", says(season=3)),
        ("여름|summer", says(season=6)),
        ("가을|autumn|fall", says(season=9)),
        ("겨울|winter", says(season=12)),
        *(
            (
                rf"(?:{name}|{name.replace('br', 'b')}|{name[:3]}t?\.?)(?![a-z])",
                says(month=n, weak=True),
            )
            for n, name in enumerate(_MONTHS.split(), 1)
        ),
        ("상반기", says(part="first half")),
        ("하반기", says(part="second half")),
        ("초순?|early", says(part="early")),
        ("중순|mid-?", says(part="mid")),
        ("하순|말|늦|late", says(part="late")),
    ]
    return [(re.compile(pattern), read) for pattern, read in table]


def _bare_year(year: int, today: date) -> Mention | None:
    return Mention(year, weak=True) if year <= today.year else None
