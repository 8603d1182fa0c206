"""Times of day: 下午三点半, 18:00, 3pm, 明早, 下班前."""

import re
from datetime import date, datetime, time, timedelta

from rules.times import lookalikes
from rules.times.grammar import FRESH, TO, N, Scene, When, number

_PART = (
    "凌晨|清晨|朝早|晏昼|晌午|一大?早(?![上晨])|一?大?早[上晨]|上午|中午|下午|午后|傍晚|晚[上间]|夜[里间]|半夜|深夜"
    "|(?<=[今明昨前当])[早晚夜晨]|(?<![a-z])(?:morning|afternoon|evening|noon)"
)
_MINUTE = (
    "(?P<half>半)|差(?P<less>[五十5]|10)分|(?P<quarters>[一三13])刻|整(?![理改体合个])|钟|过?(?P<minute>[0-5][0-9](?![0-9])|零[一二三四五六七八九]"
    f"|[一二三四五]?十[一二三四五六七八九]?|{N}(?=分))(?![个人位号楼万块元台件%]|分钟)分?"
)
CLOCK = (
    f"(?:(?P<part>{_PART}|[早晚](?=(?!一点(?!半))(?:{N})(?:[点:]|{TO}{N}点)))的? ?)?"
    f"(?:(?:(?<=[一二三四五六日天1-7])(?<![0-9]{{2}})(?=[一二两三四五六七八九十])|{FRESH})"
    f"(?:差(?P<short>{N}分|一刻))?(?P<hour>{N})"
    f"(?:(?::|(?(part)\\.|(?!)))(?P<colon>[0-5][0-9])(?::[0-5][0-9])?(?![0-9:])[时分]?| ?(?P<mark>点"
    f"|时(?![间候期效段长薪代]))(?:{_MINUTE})?"
    f"|(?= ?[ap]\\.?m(?![a-z]))|(?P<open>(?={TO}{N}(?:点|时| ?[ap]m))))"
    "(?: ?(?P<meridiem>[ap])\\.?m(?![a-z])\\.?)?)?"
)
_CLOCK = re.compile(CLOCK)
END_OF_DAY = "下班(?:[之以]?前|时间前)|(?<![a-z])(?:eod|cob)(?![a-z])|(?:放学|[收放]工|收[市档]|闭[店馆]|打烊)[之以]?前"
_END_OF_DAY = re.compile(END_OF_DAY)
_WORKING_EDGE = re.compile("(?:一?上班|开[门店诊工馆播]|营业)[之以]?前|下班[之以]?后|一上班")
_EVENING_TALK = re.compile("聚餐|晚饭|晚宴|晚会|吃饭|直播|开播|加班|下班|晚自习")
_GRACE = timedelta(minutes=45)
"""A bare hour that passed this recently is still the one meant."""


def read_clock(scene: Scene, position: int, day: date | None) -> tuple[When, int] | None:
    """The time of day at this position, on `day` if the words before it named one, and where it ends."""
    fallback = day or (scene.anchor.day if scene.anchor else scene.today)
    match = _CLOCK.match(scene.text, position)
    if match and match["hour"] and not lookalikes.not_a_clock(match, scene, dated=bool(day or scene.anchor)):
        moment = _moment(match, scene, day)
        return (When(moment.date(), moment.time()), match.end()) if moment else None
    end = position
    if match and match["part"] and (day or (len(match["part"]) > 1 and not match["part"].isascii())):
        end = match.end("part")
        if lookalikes.not_a_part_of_day(match, scene, dated=bool(day)):
            return None
        if match["part"] in ("中午", "noon") and scene.text.startswith(("前", "之前", "以前"), end):
            return When(fallback, time(12)), end
    if closing := _END_OF_DAY.match(scene.text, end):
        return When(fallback, deadline=True), closing.end()
    if day and (edge := _WORKING_EDGE.match(scene.text, end)):
        return When(day, deadline=edge[0].endswith("前")), edge.end()
    return (When(fallback), end) if end > position else None


def _moment(match: re.Match[str], scene: Scene, day: date | None) -> datetime | None:
    hour, minute = number(match["hour"]), _minute(match)
    if hour > 24 or minute > 59:
        return None
    anchor = scene.anchor
    midnight = datetime.combine(day or (anchor.day if anchor else scene.today), time())
    hours = _hours(match, scene, hour)
    readings = [midnight + timedelta(hours=each, minutes=minute) for each in hours]
    if anchor and anchor.at is not None and day is None:
        return _following(datetime.combine(anchor.day, anchor.at), readings, open_half=len(hours) > 1)
    if midnight.date() != scene.today:
        return readings[0]
    if scene.past(match):
        earlier = [moment for moment in readings if moment <= scene.now]
        return earlier[0] if earlier else readings[0] - timedelta(days=not day and hours[0] >= 18)
    if not day and hour >= 10 and scene.now.hour < 16:  # by day, 十点 is not ten at night
        readings = readings[:1]
    if coming := [moment for moment in readings if moment >= scene.now - _GRACE]:
        return min(coming) if hour == 6 and scene.now.hour < 6 and not day else coming[0]
    # Said after noon, 早上九点 is tomorrow's. 下午三点 said at four is still today's.
    tomorrow = not day and (hours[0] < 6 or (hours[0] < 12 <= scene.now.hour) or scene.now.hour >= 20)
    return readings[0] + timedelta(days=tomorrow)


def _following(start: datetime, readings: list[datetime], *, open_half: bool) -> datetime:
    """The end of a range: the first reading after its start."""
    step = timedelta(hours=12 if open_half else 24)
    return start + ((readings[0] - start) % step or step)


def _minute(match: re.Match[str]) -> int:
    if match["short"]:
        return -15 if match["short"] == "一刻" else -number(match["short"][:-1])
    if match["less"]:
        return -number(match["less"])
    if match["quarters"]:
        return 15 * number(match["quarters"])
    return 30 if match["half"] else number(match["colon"] or match["minute"] or "0")


def _hours(match: re.Match[str], scene: Scene, hour: int) -> list[int]:
    """The hours since midnight that the words can mean, the likeliest first. Beyond 23 is the next day."""
    part = match["part"] or ("晚" if scene.text.endswith(("tonight ", "tonight at "), 0, match.start()) else "")
    if match["meridiem"]:
        return [hour % 12 + (12 if match["meridiem"] == "p" else 0)]
    if hour > 12:
        return [hour]
    if "晚" in part or "夜" in part or part == "evening":
        return [hour % 12 + (24 if hour % 12 < 5 else 12)]
    if part in ("下午", "午后", "晏昼", "afternoon"):
        return [hour % 12 + 12]
    if part in ("中午", "晌午", "noon"):
        return [hour + 12 if hour < 4 else hour]
    if part or hour == 0 or match["hour"].startswith("0"):
        return [hour % 12 if part == "凌晨" else hour]
    if scene.anchor and scene.anchor.at and scene.anchor.at.hour >= 18 and hour < 12:  # overnight
        return [hour, hour + 12]
    if hour <= 5:  # nobody meets at three in the night without saying so
        return [hour + 12]
    evening = hour == 6 or (hour < 10 and _EVENING_TALK.search(scene.after(match.end())))
    return [hour + 12, hour] if evening else [hour, hour + 12]
