"""Dates in figures (2026/6/18, 6.18, 0618) and in English (Jun 18, next Friday, EOW)."""

import re
from datetime import date, timedelta
from functools import lru_cache

from rules.times import lookalikes
from rules.times.dates import month_end, months, valid, week, yearly
from rules.times.grammar import FRESH, Rules, Scene, When
from rules.times.months import AHEAD, BEHIND, YEAR, year_of

RULES = Rules()

_ENDS = "(?![0-9]|[./][0-9])"
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = "[0-3]?[0-9](?:st|nd|rd|th)?"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKS_AWAY = {"last": -1, "this": 0, "next": 1}
_DAYS_AWAY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "tmr": 1}


@RULES.on(f"{FRESH}((?:19|20)[0-9]{{2}})([-/. ])([0-9]{{1,2}})\\2([0-9]{{1,2}}){_ENDS}[号日]?")
def _full_date(match: re.Match[str], scene: Scene) -> When | None:
    if lookalikes.code(match, scene):
        return None
    return When(date(int(match[1]), int(match[3]), int(match[4])))


@RULES.on(f"{FRESH}(20[0-9]{{2}})[-/.](0[1-9]|1[0-2]){_ENDS}(?!-[0-9])")
def _year_and_month(match: re.Match[str], scene: Scene) -> When | None:
    return months(date(int(match[1]), int(match[2]), 1)) if lookalikes.announced_date(match, scene) else None


@RULES.on(f"{FRESH}(20[0-9]{{2}})?([01][0-9])([0-3][0-9]){_ENDS}")
def _unbroken_date(match: re.Match[str], scene: Scene) -> When | None:
    if not lookalikes.announced_date(match, scene):
        return None
    month, day = int(match[2]), int(match[3])
    if match[1]:
        return When(date(int(match[1]), month, day))
    when = scene.choose(match, yearly(scene.today, month, day), behind=BEHIND, ahead=AHEAD)
    return when if when and abs((when.day - scene.today).days) <= AHEAD else None


@RULES.on(f"(?<=[0-9][-~到至])[0-3]?[0-9]{_ENDS}(?![:点号日月])")
def _end_of_figures(match: re.Match[str], scene: Scene) -> When | None:
    """The 20 of 6.15-20."""
    if scene.anchor is None or scene.anchor.at is not None:
        return None
    return next(iter(valid(scene.anchor.day.year, scene.anchor.day.month, int(match[0]))), None)


@RULES.on(f"(?:{YEAR}|{FRESH})(?P<month>[01]?[0-9])(?P<mark>[-/.])(?P<day>[0-3]?[0-9]){_ENDS}(?P<named>[号日])?")
def _month_and_day(match: re.Match[str], scene: Scene) -> When | None:
    month, day = int(match["month"]), int(match["day"])
    if match["year"]:
        return next(iter(valid(year_of(match["year"], scene.today), month, day)), None)
    when = scene.choose(match, yearly(scene.today, month, day), behind=BEHIND, ahead=AHEAD)
    return when if when and lookalikes.figures_are_date(match, scene, when.day) else None


@RULES.on(f"{FRESH}({_MONTH}\\.? ?{_DAY}|{_DAY} (?:of )?{_MONTH})(?:,? (20[0-9]{{2}}))?(?![a-z0-9:])")
def _english_date(match: re.Match[str], scene: Scene) -> When | None:
    parsed = _english_month_and_day(match[1])
    if parsed is None:
        return None
    if match[2]:
        return When(parsed.replace(year=int(match[2])))
    return scene.choose(match, yearly(scene.today, parsed.month, parsed.day), behind=BEHIND, ahead=AHEAD)


@lru_cache(maxsize=1024)
def _english_month_and_day(words: str) -> date | None:
    import dateparser

    parsed = dateparser.parse(f"{words} 2024", languages=["en"])  # a leap year, so that February 29 parses
    return parsed.date() if parsed else None


@RULES.on(
    "(?<![a-z])(?:(last|this|next) )?((?:mon|tues|wednes|thurs|fri|satur|sun)day"
    "|(?:(?<=by )|(?<=next )|(?<=this )|(?<=eod ))(?:mon|tue|wed|thu|fri)"
    "|(?:mon|tue|wed|thu|fri)(?= ?[一-鿿])|(?<=[ts] )week)(?![a-z])"
)
def _english_week(match: re.Match[str], scene: Scene) -> When | None:
    if match[2] == "week":
        return week(scene.today, _WEEKS_AWAY[match[1]]) if match[1] else None
    index = _WEEKDAYS.index(match[2][:3])
    if match[1]:
        return week(scene.today, _WEEKS_AWAY[match[1]], index, index)
    return scene.choose(match, (week(scene.today, weeks, index, index) for weeks in (-1, 0, 1)))


@RULES.on(f"(?<![a-z])(?:{'|'.join(_DAYS_AWAY)}|eow|eom)(?![a-z])")
def _english_day(match: re.Match[str], scene: Scene) -> When:
    if match[0] == "eow":
        return When(max(scene.today, week(scene.today, 0, 4, 4).day), deadline=True)
    if match[0] == "eom":
        return When(month_end(scene.today), deadline=True)
    return When(scene.today + timedelta(days=_DAYS_AWAY[match[0]]))
