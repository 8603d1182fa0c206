"""Dates in words: years, quarters, months, their parts, and days of the month."""

import re
from datetime import date, timedelta

from rules.times import lookalikes
from rules.times.dates import add_months, days, month_end, months, valid, week
from rules.times.grammar import FRESH, NUMERALS, TO, N, Rules, Scene, When, number, shift
from rules.times.weeks import WEEK, WEEKDAYS, WHICH
from rules.workdays import add_workdays

RULES = Rules()

BEHIND, AHEAD = 75, 60
"""A date with no year lies in the past if it is at most BEHIND days ago; in the past tense, AHEAD days can be ahead."""

YEAR = (
    f"(?P<year>{FRESH}(?:(?:19|20)?[0-9]{{2}}|[一二][九〇零][〇零一二三四五六七八九]{{2}}) ?年"
    "|(?:今|(?<![说证声])明|(?<![过失])去|(?<![之以目提此当])前|(?<![然之以最])后|(?<![版成])本|[这下上]一)年)"
)
_YEARS_AWAY = {"前": -2, "去": -1, "上": -1, "今": 0, "本": 0, "这": 0, "明": 1, "下": 1, "后": 2}
_EDGE = "底(?![稿薪价])|末|初(?![稿版审步验试一二三四五六七八九十])|中(?![午间心期标秋国])"
_MONTH_PART = (
    f"(?:(?:的|[底初](?={N}[号日]))? ?(?:(?P<day>{N})(?: ?(?:号|日(?![报均活]))|(?={TO}{N}[号日])"
    f"|(?![{NUMERALS}.%:个万千百元块天人家台件条单次点kw折名位批期倍份笔户箱斤吨]|成(?![交立品])))"
    f"|(?P<part>中[上下]旬|上中旬|[上中下]旬|头(?![一两几])|[上下]半月|最后一[天周]|(?:最后|第)一个工作日|月?(?:{_EDGE})(?!{N}[号日]))"
    f"|(?:第(?P<nth>[一二三四五1-5])个?|最后一个){WEEK}(?P<weekday>[一二三四五六日天])?))"
)
_DAYS_OF_PART = {"初": (1, 5), "中": (15, 15), "上旬": (1, 10), "中旬": (11, 20), "下旬": (21, 31), "上半月": (1, 15)}
_DAYS_OF_PART |= {"头": (1, 5), "中上旬": (1, 20), "上中旬": (1, 20), "中下旬": (11, 31)}
_DAYS_OF_PART |= {"下半月": (16, 31), "底": (31, 31), "末": (31, 31), "最后一天": (31, 31), "最后一周": (25, 31)}


def year_of(words: str, today: date) -> int:
    if words[0] in _YEARS_AWAY:
        return today.year + _YEARS_AWAY[words[0]]
    year = number(words.rstrip(" 年"))
    return year if year > 99 else min((1900 + year, 2000 + year), key=lambda full: abs(full - today.year))


def _years(match: re.Match[str], scene: Scene) -> range:
    """The year that the words name, or the years that they could mean."""
    if match["year"]:
        year = year_of(match["year"], scene.today)
        return range(year, year + 1)
    around = (scene.anchor.day if scene.anchor else scene.today).year
    reach = 4 if "29" in match[0] else 1
    return range(around - reach, around + reach + 1)


def _one_of(match: re.Match[str], scene: Scene, readings: list[When]) -> When | None:
    if match["year"]:
        return next(iter(readings), None)
    return scene.choose(match, readings, behind=BEHIND, ahead=AHEAD)


def _within_month(match: re.Match[str], first: date) -> list[When]:
    """The part of this month that the words name; nothing for a day that it lacks."""
    last = month_end(first)
    if match["day"]:
        return valid(first.year, first.month, number(match["day"]))
    if match["part"] == "第一个工作日":
        return [When(add_workdays(first - timedelta(days=1), 1))]
    if match["part"] == "最后一个工作日":
        return [When(add_workdays(last + timedelta(days=1), -1))]
    if match["part"]:
        return [days(*(first.replace(day=min(day, last.day)) for day in _DAYS_OF_PART[match["part"].lstrip("月")]))]
    if match["weekday"]:
        month = (first + timedelta(days=offset) for offset in range(last.day))
        alike = [When(day) for day in month if day.weekday() == WEEKDAYS[match["weekday"]]]
        return alike[number(match["nth"]) - 1 :][:1] if match["nth"] else alike[-1:]
    if match["nth"]:  # a week belongs to the month that holds its Thursday
        return [week(first + timedelta(days=3), number(match["nth"]) - 1)]
    return [months(first)]


@RULES.on(
    f"(?:{YEAR}[的,]? ?|{FRESH})(?P<month>{N}|元)(?: ?月(?![薪租结饼亮龄]|天(?![气])"
    f"|初[一二三四五六七八九十](?!起|定))份?|(?={TO}{N}月)){_MONTH_PART}?"
)
def _named_month(match: re.Match[str], scene: Scene) -> When | None:
    month = 1 if match["month"] == "元" else number(match["month"])
    if not 1 <= month <= 12 or match["month"] == "两" or lookalikes.lunar(match, scene):
        return None
    readings = [when for year in _years(match, scene) for when in _within_month(match, date(year, month, 1))]
    return _one_of(match, scene, readings)


@RULES.on(f"(?P<which>{WHICH}|[当同次])(?:一?个)?月(?![饼亮薪租]|[报度结](?![名价销告给到算束清]))份?{_MONTH_PART}?")
def _month_from_now(match: re.Match[str], scene: Scene) -> When | None:
    return next(iter(_within_month(match, add_months(scene.today.replace(day=1), shift(match["which"])))), None)


@RULES.on(f"(?<![{NUMERALS}个])(?=月(?:{_EDGE})|[上中下]旬|[上下]半月)(?!(?<=月).){_MONTH_PART}")
def _part_of_month(match: re.Match[str], scene: Scene) -> When | None:
    first = scene.today.replace(day=1)
    readings = [when for count in (-1, 0, 1) for when in _within_month(match, add_months(first, count))]
    return scene.choose(match, readings, behind=5 if "初" in match[0] else 0)


@RULES.on(f"{FRESH}(?<!月)({N})(?: ?(?:号|日(?![报均活元本游期志常留]))|(?=(?:{TO}|、){N}[号日]))")
def _day_of_month(match: re.Match[str], scene: Scene) -> When | None:
    if lookalikes.numbered_thing(match, scene):
        return None
    first = (scene.anchor.day if scene.anchor else scene.today).replace(day=1)
    around = (add_months(first, count) for count in range(-2, 3))
    readings = [when for month in around for when in valid(month.year, month.month, number(match[1]))]
    # 15号的单子 tells of a day that may just have passed.
    behind = 10 if scene.text.startswith(("的", "那"), match.end()) else 0
    return scene.choose(match, readings, behind=behind, ahead=7)


def _edge_of(whole: When, edge: str | None) -> When:
    if edge in ("底", "末"):
        return When(whole.final)
    return months(whole.day) if edge == "初" else whole


@RULES.on(
    f"(?:{YEAR}的? ?|{FRESH})(?:第?(?P<nth>[一二三四1-4首])季度|q(?P<q>[1-4])(?![0-9a-z.:])|(?P<half>[上下])半年)"
    f" ?(?:季?(?P<edge>{_EDGE}))?"
)
def _part_of_year(match: re.Match[str], scene: Scene) -> When | None:
    length = 6 if match["half"] else 3
    index = (
        "上下".index(match["half"]) if match["half"] else number((match["nth"] or match["q"]).replace("首", "1")) - 1
    )
    readings = [_edge_of(months(date(y, index * length + 1, 1), length), match["edge"]) for y in _years(match, scene)]
    return _one_of(match, scene, readings)


@RULES.on(f"(?:({WHICH})一?个?季度?(?![节报])|(?=季度?[底末])季度?)({_EDGE})?")
def _quarter_from_now(match: re.Match[str], scene: Scene) -> When:
    first = add_months(scene.today, 3 * shift(match[1] or "") - (scene.today.month - 1) % 3)
    return _edge_of(months(first, 3), match[2])


@RULES.on(f"(?:{YEAR}年?|(?<![{NUMERALS}几半周青少老中成])年)(?P<edge>{_EDGE}|内(?![部容]))")
def _edge_of_year(match: re.Match[str], scene: Scene) -> When:
    year = year_of(match["year"], scene.today) if match["year"] else scene.today.year
    if not match["year"] and match["edge"] == "初" and scene.today.month > 10 and not scene.past(match):
        year += 1
    if match["edge"] in "中内":
        return When(date(year, 6, 30)) if match["edge"] == "中" else When(date(year, 12, 31), deadline=True)
    return _edge_of(months(date(year, 1, 1), 12), match["edge"])


@RULES.on(f"(?![0-9]{{2}} ?年){YEAR}(?![会检终假薪卡级款])")
def _year(match: re.Match[str], scene: Scene) -> When:
    return months(date(year_of(match["year"], scene.today), 1, 1), 12)
