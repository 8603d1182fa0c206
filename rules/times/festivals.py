"""Holidays and shopping festivals, and the working days around them: 国庆前, 节后第一天, 双11."""

import re
from datetime import date, timedelta
from functools import lru_cache

from rules.times.dates import days
from rules.times.grammar import FRESH, NUMERALS, N, Rules, Scene, When, number
from rules.times.months import YEAR, year_of
from rules.workdays import add_workdays, public_holidays

RULES = Rules()

_PUBLIC = {"元旦": "元旦", "春节": "春节", "过年": "春节", "清明": "清明节", "五一": "劳动节", "劳动节": "劳动节"}
_PUBLIC |= {"端午": "端午节", "中秋": "中秋节", "国庆": "国庆节", "十一": "国庆节"}
_FROM_NEW_YEAR = {"除夕": -1, "大年三十": -1, "年三十": -1, "大年初一": 0, "元宵节": 14}
_FIXED = {"情人节": (2, 14), "妇女节": (3, 8), "儿童节": (6, 1), "618": (6, 18), "教师节": (9, 10), "平安夜": (12, 24)}
_FIXED |= {"双11": (11, 11), "双十一": (11, 11), "双12": (12, 12), "双十二": (12, 12), "圣诞": (12, 25)}
_BREAK = "(?:小?长假|假期|放假)"
_SIDE = (
    "(?:(?P<before>[之以]?前(?![后台端]))(?:的?最后一(?:天|个工作日))?"
    f"|(?P<after>[之以过]?后(?![台端勤续])|回来|结束后)(?:的?(?:上班)?(?:第(?P<nth>{N})(?:天|个工作日)|(?P<week>第一周)))?)"
)
# 双11的预算 and 中秋礼盒 name a subject. A festival is a time only where the words around it make it one.
_USED_AS_TIME = re.compile(
    "$|[当那]天|期间|前后|[早晚上中下][上午]|[我你他咱就再要不都也还才能去回见]|放|加班|上[线班架新]|开[始卖工业售]|值班|休|发[货布]|到|交"
)
_LEADS_TO_TIME = re.compile("(?:[到在等至]|^)$")
_ALSO_NUMBERS = ("618", "十一")


def _day_in(name: str, year: int) -> date | None:
    if name in _FIXED:
        return date(year, *_FIXED[name])
    day = public_holidays(year).get(_PUBLIC.get(name, "春节"))
    return day and day + timedelta(days=_FROM_NEW_YEAR.get(name, 0))


def _holidays_around(today: date, wanted: str | None) -> list[date]:
    """One public holiday, or all of them, from last year to next."""
    years = (public_holidays(year) for year in range(today.year - 1, today.year + 2))
    names = [wanted] if wanted else _PUBLIC.values()
    return sorted(day for year in years for name, day in year.items() if name in names)


@lru_cache(maxsize=256)
def _break_around(day: date) -> When:
    return days(add_workdays(day, -1) + timedelta(days=1), add_workdays(day, 1) - timedelta(days=1))


def _beside(match: re.Match[str], holiday: When) -> When:
    """The working day before or after these days off."""
    if match["before"]:
        return When(add_workdays(holiday.day, -1), deadline=True)
    first = add_workdays(holiday.final, number(match["nth"] or "1"))
    return days(first, first + timedelta(days=6 - first.weekday())) if match["week"] else When(first)


@RULES.on(f"过[完了](?:(?P<name>{'|'.join(_PUBLIC)})节?|(?P<spring>年)|节)(?:[之以]?后)?(?![{NUMERALS}点月号底中])")
def _once_over(match: re.Match[str], scene: Scene) -> When | None:
    name = "春节" if match["spring"] else _PUBLIC.get(match["name"])
    back = (When(add_workdays(day, 1)) for day in _holidays_around(scene.today, name))
    return scene.choose(match, back, behind=3)


@RULES.on(
    f"(?:{YEAR}的?|{FRESH})(?P<name>{'|'.join([*_PUBLIC, *_FROM_NEW_YEAR, *_FIXED])})(?![{NUMERALS}点月号])节?"
    f"(?:{_BREAK}?{_SIDE}|(?P<during>期间|小?长假|假期))?"
)
def _festival(match: re.Match[str], scene: Scene) -> When | None:
    name, sided = match["name"], match["before"] or match["after"]
    if not (sided or match["during"]):
        after, led = scene.after(match.end()), _LEADS_TO_TIME.search(scene.before(match.start()))
        if name in _ALSO_NUMBERS and not (
            after.startswith(("当天", "那天", "放假", "加班", "值班")) or match[0].endswith("节")
        ):
            return None
        if not ((after and _USED_AS_TIME.match(after)) or (led and (led[0] or not after))):
            return None
    this = scene.today.year
    years = [year_of(match["year"], scene.today)] if match["year"] else [this - 1, this, this + 1]
    found = [day for year in years if (day := _day_in(name, year))]
    when = When(found[0]) if match["year"] and found else scene.choose(match, map(When, found), behind=30, ahead=60)
    if when is None or not (sided or match["during"]):
        return when
    if name not in _PUBLIC:
        return When(when.day + timedelta(days=bool(match["after"])), deadline=bool(match["before"]))
    return _beside(match, _break_around(when.day)) if sided else _break_around(when.day)


@RULES.on(
    f"(?:(?:(?<![细环章调情季关字音{NUMERALS}这那])|(?<=[0-9]{{3}}))节|(?<![病事婚产年请])假期|放假|(?P<spring>(?<![{NUMERALS}几半多些今明去周])年)){_SIDE}"
)
def _nearest_holiday(match: re.Match[str], scene: Scene) -> When | None:
    found = _holidays_around(scene.today, "春节" if match["spring"] else None)
    if match["spring"] and match["before"] and 3 <= scene.today.month <= 10 and not scene.past(match):
        return None  # so far from 春节, 年前 could mean either new year
    # Just after a holiday, 节前 and 节后 still mean that one, unless the next is close.
    imminent = any(0 <= (day - scene.today).days <= 10 for day in found)
    behind = 0 if imminent else 14 if match["before"] else 3
    return scene.choose(match, (_beside(match, _break_around(day)) for day in found), behind=behind)
