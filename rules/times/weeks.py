"""Days named from today (明天, 大前天) and by the week (下周三, 周末, 上周)."""

import re
from datetime import timedelta

from rules.times.dates import days, week
from rules.times.grammar import NUMERALS, TO, Rules, Scene, When, shift

RULES = Rules()

WEEK = "(?:周|星期|礼拜)"
# 下 and 上 also end other words: 对一下周三的数, 线上周会, 马上周五了. So does 本.
WHICH = (
    "(?:(?<![一以线私楼手眼名剩留旗])下{1,3}|(?<![马线晚早加以会网楼手路赶碰跟])上{1,3}"
    "|(?<![版成脚样文基副账课根日])本|这)"
)
# The numeral may start the next word instead: 下周一定, 这周三个人, 上周日报.
WEEKDAY = (
    "(?:一(?![定直共般样些切致律块旦]|起(?![执实施生正开改,。 ]|$)|下(?![午班单厂架线发料])"
    "|会儿|会$)|[二三四五六]|[1-7](?![0-9]{2}|[.:/%])"
    "|日(?![报程常志均期历本活])|天(?![气天津猫]))"
    "(?![个次天家台件条位份张笔万千百]|单(?!独)|人(?![事力员])"
    "|点(?![名评检货])|月(?![报会度结])|号|十(?![一二]?点))"
)
WEEKDAYS = {char: index for chars in ("一二三四五六日", "1234567") for index, char in enumerate(chars)} | {"天": 6}
_DAYS_AWAY = {"前": -2, "昨": -1, "今": 0, "本": 0, "明": 1, "听": 1, "后": 2}
_WEEK_PARTS = {"末": (5, 6), "初": (0, 1), "头": (0, 1), "中": (2, 3), "前半周": (0, 2), "后半周": (3, 4), None: (0, 6)}


@RULES.on("(今明|明后|今明后)[两二三2]?天|今明两日")
def _neighbouring_days(match: re.Match[str], scene: Scene) -> When:
    words = match[1] or "今明"
    return days(*(scene.today + timedelta(days=_DAYS_AWAY[char]) for char in (words[0], words[-1])))


@RULES.on(
    "(?:(?<![如至当])今|(?<![说证声表聪透注标写])明|(?<![聪透])明(?=天(?![气津然]|数)|[早晚][0-9一二两三四五六七八九十上前给发交])|昨)"
    "(?:天(?!天[^气津亮黑])|日|儿个?|(?=[早晚夜晨]))"
    "|(?<![之以目提此当空从])大{0,2}前(?:天(?!天)|日(?![期报志常])|儿个?|(?=晚(?!上)))"
    "|(?<![然之以最随此售落稍过午])大{0,2}后(?:天(?![天气])|日(?![期报志常子后])|儿个?)|(?<![收监试旁打])听(?:日(?![语文本])|朝早?)|(?<![版成样基])本日"
)
def _day_from_today(match: re.Match[str], scene: Scene) -> When:
    away = _DAYS_AWAY[match[0].lstrip("大")[0]]
    further = match[0].count("大")
    return When(scene.today + timedelta(days=away + (further if away > 0 else -further)))


@RULES.on(f"({WHICH})(?:一?个|一)?{WEEK}(?:的?{WEEK})? ?({WEEKDAY})(?:{TO}([二三四五六日])(?![{NUMERALS}点号个楼月]))?")
def _weekday_of_week(match: re.Match[str], scene: Scene) -> When | None:
    first, last = WEEKDAYS[match[2]], WEEKDAYS[match[3] or match[2]]
    return week(scene.today, shift(match[1]), first, max(first, last))


@RULES.on("次日|第二天|隔天|当天(?=[上中下晚])|当(?=晚)")
def _day_from_anchor(match: re.Match[str], scene: Scene) -> When | None:
    if match[0][0] == "当":
        return When(scene.anchor.day if scene.anchor else scene.today)
    return When(scene.anchor.day + timedelta(days=1)) if scene.anchor else None


@RULES.on(
    f"({WHICH})(?:一?个|一)?{WEEK}(?:(?:的?周)?(末|初(?![稿版审步验试])|头(?![一两几条部像])|中(?![午间心期标秋])|[前后]半周)"
    "|(?![边围期年转岁刊]|[总工姐哥](?![结作共算资])|经理|老师|[报会](?![名价销告给表到去来有把再发议])))"
)
def _week(match: re.Match[str], scene: Scene) -> When:
    return week(scene.today, shift(match[1]), *_WEEK_PARTS[match[2]])


@RULES.on(
    f"(?:(?<![{NUMERALS}几半小老])|(?<=[周期拜][一二三四五六]))(?<![{NUMERALS}几]个){WEEK}(末|{WEEKDAY})|(?<=[0-9]){WEEK}([一二三四五六日])(?![次天个])"
)
def _weekday(match: re.Match[str], scene: Scene) -> When | None:
    name = match[1] or match[2]
    first, last = _WEEK_PARTS["末"] if name == "末" else (WEEKDAYS[name],) * 2
    around = scene.anchor.day if scene.anchor else scene.today
    # In 周五的票已经买好 the tense is the buying's, so the nearest Friday is meant.
    ahead = 3 if scene.text.startswith("的", match.end()) else 0
    return scene.choose(match, (week(around, weeks, first, last) for weeks in (-1, 0, 1)), ahead=ahead)
