"""Times given as a distance from now: 半小时后, 三个工作日内, 5天前, 最近一周."""

import re
from datetime import datetime, timedelta

from rules.times.dates import add_months, days
from rules.times.grammar import FRESH, TO, N, Rules, Scene, When, number
from rules.workdays import add_workdays

RULES = Rules()

MAX_WORKDAYS = 180
"""Working days are counted one by one."""

_UNIT = "分钟|刻钟|小时|钟头|工作日|自然日|天|日|周|星期|礼拜|(?<=[个半])月|年|(?:mins?|h|hrs?|hours?)(?![a-z])"
# Of 两三天 and 3-5天 the later end counts.
_LENGTH = (
    f"(?:(?:{N}{TO}|[一二两三四五六七八](?=[两三四五六七八九]))?(?P<count>[0-9]{{1,3}}(?:\\.[0-9])?|{N}|半|俩)"
    f" ?(?P<half>个半)?个? ?(?P<unit>{_UNIT})(?P<more>半|(?<=小时){N}分钟?)?)"
)
_MINUTES = {"分钟": 1, "min": 1, "mins": 1, "刻钟": 15} | dict.fromkeys(
    ("小时", "钟头", "h", "hr", "hrs", "hour", "hours"), 60
)
_DAYS = {"天": 1, "日": 1, "自然日": 1, "周": 7, "星期": 7, "礼拜": 7}
_MONTHS = {"月": 1, "年": 12}


def _moved(match: re.Match[str], now: datetime, sign: int) -> When:
    words, unit, more = match["count"], match["unit"], match["more"] or ""
    count = {"半": 0.5, "俩": 2}.get(words) or (float(words) if words.isascii() else number(words))
    count += 0.5 if match["half"] or more == "半" else 0
    if unit in _MINUTES:
        minutes = count * _MINUTES[unit] + (number(more.rstrip("分钟")) if "分" in more else 0)
        moment = now + sign * timedelta(minutes=round(minutes))
        return When(moment.date(), moment.time())
    if unit == "工作日":
        if count > MAX_WORKDAYS:
            raise OverflowError(f"more than {MAX_WORKDAYS} working days")
        return When(add_workdays(now.date(), sign * int(count)))
    if unit in _DAYS:
        return When(now.date() + sign * timedelta(days=int(count * _DAYS[unit])))
    whole, part = divmod(count * _MONTHS[unit], 1)
    return When(add_months(now.date(), sign * int(whole)) + sign * timedelta(days=int(part * 30)))


# 签约后三天内 and 提前两天 count from something other than now.
_OTHER_ORIGIN = re.compile("(?:(?<![然最稍])后的?|之日起|提前|每隔?|超过)$")


@RULES.on(
    f"{FRESH}{_LENGTH}(?:左右)?(?:[之以过]?(?P<later>后)(?![台端勤]|续(?![签约费租保]))|[之以]?(?P<within>内)(?![部容存])"
    "|(?<!日)[之以]?前(?![台端后往]))"
)
def _from_now(match: re.Match[str], scene: Scene) -> When | None:
    if _OTHER_ORIGIN.search(scene.before(match.start())) or (match["unit"] == "日" and match["later"]):
        return None
    if match["within"] and scene.backwards:
        return _recent(match, scene)
    when = _moved(match, scene.now, 1 if match["later"] or match["within"] else -1)
    return when._replace(deadline=bool(match["within"]))


@RULES.on(f"(?:再过|(?<![超不经通错去做用干待讲说])过|再等|再给我|(?<![a-z])in ){_LENGTH}(?!了)(?:[之以]?后)?")
def _after_a_while(match: re.Match[str], scene: Scene) -> When | None:
    vague = match[0] == "过两天"  # "in a few days"
    return None if vague else _moved(match, scene.now, 1)


@RULES.on("(下|上|前|后)(?:一个|个|一)工作日")
def _next_workday(match: re.Match[str], scene: Scene) -> When:
    return When(add_workdays(scene.today, 1 if match[1] in "下后" else -1))


@RULES.on(f"(?:最近|过去的?|(?<![将接附])近){_LENGTH}(?:[之以]?内|以来)?")
def _recent(match: re.Match[str], scene: Scene) -> When:
    """These many days, today among them."""
    first = _moved(match, scene.now, -1)
    if first.at is not None:
        return first._replace(last_day=scene.today, last_at=scene.now.time())
    return days(min(first.day + timedelta(days=1), scene.today), scene.today)


@RULES.on(f"(?:未来|接下来的?|今后){_LENGTH}(?![之以]?内)")
def _coming(match: re.Match[str], scene: Scene) -> When:
    last = _moved(match, scene.now, 1)
    return When(scene.today, None if last.at is None else scene.now.time(), last.day, last.at)


@RULES.on(f"(?:这|(?<![提之以目])前)(?=[两二三四五六七八九十2-9]){_LENGTH}")
def _these_days(match: re.Match[str], scene: Scene) -> When | None:
    """这两天 is too loose for a deadline, but does for a request. 前两天 leaves room for being loose."""
    if not scene.backwards:
        return None
    return _recent(match, scene) if match[0][0] == "这" else days(_moved(match, scene.now, -1).day, scene.today)


@RULES.on("(?:最近|近|这|前)(?:几|些)[天日]|最近|近期|这段时间|这阵子")
def _lately(match: re.Match[str], scene: Scene) -> When | None:
    return days(scene.today - timedelta(days=6), scene.today) if scene.backwards else None
