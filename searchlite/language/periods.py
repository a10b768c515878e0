"""From the parts of a date, as someone said them, to the days that they mean."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from typing import Literal, NamedTuple, Self

DAY = timedelta(days=1)

Season = Literal[3, 6, 9, 12]  # by its first month
Part = Literal["early", "mid", "late", "first half", "second half"]

# A month and a day, and how many days it is kept.
_FIXED = {
    "new year": (1, 1, 1),
    "valentine": (2, 14, 1),
    "independence": (3, 1, 1),
    "children": (5, 5, 1),
    "parents": (5, 8, 1),
    "teachers": (5, 15, 1),
    "memorial": (6, 6, 1),
    "liberation": (8, 15, 1),
    "foundation": (10, 3, 1),
    "hangul": (10, 9, 1),
    "halloween": (10, 31, 1),
    "christmas eve": (12, 24, 1),
    "christmas": (12, 24, 2),
    "new year's eve": (12, 31, 1),
    "year end": (12, 20, 12),
    "year start": (1, 1, 15),
}
# A country, and what the holidays package calls it there.
_MOVING = {
    "chuseok": ("KR", "Chuseok"),
    "seollal": ("KR", "Korean New Year"),
    "buddha": ("KR", "Buddha"),
    "thanksgiving": ("US", "Thanksgiving"),
    "easter": ("NO", "Easter Sunday"),
}


class Period(NamedTuple):
    start: date | None
    end: date | None  # the day after its last

    def __str__(self) -> str:
        first, last = self.start, self.end and self.end - DAY
        if first and last:
            return str(first) if first == last else f"{first} to {last}"
        return f"from {first}" if first else f"up to {last}"


@dataclass(frozen=True)
class Mention:
    """What was said of one time."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    season: Season | None = None
    holiday: str | None = None
    part: Part | None = None
    weekdays: range | None = None  # Monday is 0
    which: Literal["last", "this", "every"] | None = None
    span: Period | None = None  # said outright, as "yesterday" is
    last_year: bool = False  # the year was said as that, and not by its number
    weak: bool = False  # alone, it may be a number or a name

    def joined(self, other: Self) -> Self | None:
        """None if both say the same kind of thing."""
        day, after = other.span or (None, None)
        if self.year and not self.month and day and after == day + DAY:  # 작년 오늘
            other = replace(other, span=None, month=day.month, day=day.day)
        names = [f.name for f in fields(self) if getattr(other, f.name) and f.name != "weak"]
        both = replace(self, **{name: getattr(other, name) for name in names}, weak=False)
        within_a_year = (both.month, both.season, both.holiday, both.span)
        clash = any(getattr(self, name) for name in names) or sum(map(bool, within_a_year)) > 1
        return None if clash or (both.span and both.year) else both


def periods(said: Mention, today: date, first_year: int) -> list[Period]:
    """Empty where it states no time, as a season or a holiday alone does."""
    try:
        return [_narrowed(period, said) for period in _whole(said, today, first_year)]
    except (OverflowError, ValueError):  # no such day
        return []


def month(year: int, number: int, length: int = 1) -> Period:
    """`number` may run past either end of the year."""
    start, end = (
        date(year + (n - 1) // 12, (n - 1) % 12 + 1, 1) for n in (number, number + length)
    )
    return Period(start, end)


def week(day: date) -> Period:
    monday = day - day.weekday() * DAY
    return Period(monday, monday + 7 * DAY)


def _whole(said: Mention, today: date, first_year: int) -> list[Period]:
    if said.span:
        return [said.span] if not said.day else []
    if said.weekdays:
        if said.which in (None, "every") or said.year or said.month:
            return []
        # The latest that is over or, for "this", has begun.
        edge = said.weekdays.stop if said.which == "last" else said.weekdays.start
        return [week(today - edge * DAY)]
    if not (in_year := _in_year(said)):
        whole = said.year and not said.day and said.which != "this"
        return [month(said.year, 1, 12)] if said.year and whole else []
    if said.year:
        found = in_year(said.year)
        if said.season == 12 and said.last_year and today.month < 3:
            found += in_year(said.year - 1)  # the winter that began last year is not over
        elif said.season == 12 and all(p.start and p.start > today for p in found):
            found = in_year(said.year - 1)
        return found
    recent = [period for year in range(today.year - 2, today.year + 1) for period in in_year(year)]
    if said.which == "last":
        return [period for period in recent if period.end and period.end <= today][-1:]
    if said.which == "this":  # no photo is from one that is still to come
        return [period for period in recent if period.start and period.start <= today][-1:]
    if said.month or said.which == "every":
        return [period for year in range(first_year, today.year + 1) for period in in_year(year)]
    return []


def _in_year(said: Mention) -> Callable[[int], list[Period]] | None:
    def days(year: int) -> list[Period]:
        assert said.month and said.day
        if (said.month, said.day) == (2, 29) and month(year, 2).end != date(year, 2, 28) + 2 * DAY:
            return []
        return [Period(start := date(year, said.month, said.day), start + DAY)]

    if said.day:
        return days if said.month else None
    if first := said.month or said.season:
        return lambda year: [month(year, first, 3 if said.season else 1)]
    if name := said.holiday:
        return lambda year: _holiday(name, year)
    return None


def _holiday(name: str, year: int) -> list[Period]:
    if name in _FIXED:
        number, day, length = _FIXED[name]
        return [Period(start := date(year, number, day), start + length * DAY)]
    import holidays

    country, title = _MOVING[name]
    days = holidays.country_holidays(
        country, years=year, language="en_US", observed=False
    ).get_named(title)
    return [Period(min(days), max(days) + DAY)] if days else []


def _narrowed(period: Period, said: Mention) -> Period:
    start, end = period
    assert start and end
    if said.weekdays and end - start == 7 * DAY:
        return Period(start + said.weekdays.start * DAY, start + said.weekdays.stop * DAY)
    if said.part in ("first half", "second half"):
        return month(start.year, 1 if said.part == "first half" else 7, 6)
    if said.part:
        # A month's thirds start on its 1st, 11th and 21st, and a longer period's with a month.
        months = round((end - start).days / 30) // 3
        cuts = [
            month(start.year, start.month + n * months).start if months else start + 10 * n * DAY
            for n in range(3)
        ]
        third = ("early", "mid", "late").index(said.part)
        return Period(*[*cuts, end][third : third + 2]) if (end - start).days > 27 else period
    return period
