"""Words that are shaped like times and are not: 3号线, 两个点, iOS 17.4, 1:3, 今日头条."""

import re
from datetime import date

from rules.times.grammar import NUMERALS, TO, N, Scene, number

_NUMBERED_THING = re.compile(
    f"(?:(?:{TO}|[和跟与、]){N}号)?(?:那[台间条栋辆只位]|窑|闸|阀|缸|槽|轴|钻|吊|船(?![期到])|[风气]球|标[段书]|岗|棋|牌|座位|[主电货客]梯|电[机表]|.{{0,2}}(?:坏了|故障|漏[水油气]|报警)|线(?![上下])|楼|床|机(?![票场房构])|位(?!置)|门(?![店诊禁])|口|厅|馆|库(?![存房])|仓(?![库管])|房(?![租东间])|房间|桌|柜|车(?![间队辆票])"
    "|车间|窗|店(?![里庆长])|院|栋|幢|座(?!谈)|层|室|炉|池|罐|井|塔|泵|箱|棚|坑|桥|梯|纸箱|袋|盒|瓶|模块|洞|港|站|台(?![账风])|码(?!头)|码头|键|字|色|球|钉|针|砂|钢(?![材筋])"
    "|文(?![件案档])|令|员工|选手|球员|技师|病[人床房]|会议室|教[室学]|宿舍|电[池梯]|[产拉]线|生产线|工位|地块|厂房|仓库|库房|包[间厢]|展[位台厅馆]"
    "|摊|货[架位]|通道|出口|入口|航站|泊位|风机|锅炉|模具?|设备(?![到进])|链接|宝贝|方案|样[品板衣](?![到寄发])|[汽柴]油|螺|[大东南西北侧]门|公[告路馆]|主播|考场|小区|[a-z]座|候选|嘉宾)"
)
# No list has every trade's equipment, but most of its names end in a few ways: 冷库, 诊室, 反应釜, 逆变器.
_NAMED_BY_ITS_END = re.compile(
    "[^\\W\\d前后之以左上下早晚去来到在进入出回开交发装搬换修买订送看查验清盘提关停试封就要能再才把给的我你他那这是有和跟]{1,2}"
    "(?:[库室房机器釜椅炉罐塔泵箱棚池柜楼馆厅仓井窑舍床轮]|车间|产线)|屋[顶面]|集群|节点|阵列|方阵|组串|机[组器]|场地|球场|泳道"
)
_FEW = 12
"""Things are seldom numbered higher, so that 20号新机器到 names a day."""
_ADDRESS_OR_CODE = re.compile(
    "(?:(?<![思套线走])路|街|(?<![知味报频渠])道|弄|巷|(?<![安重])排|栋|区|座|[0-9]车|村|[编型序工学座房]号|[〕\\]]|[地高]铁|尺码|[穿选])$"
)
_COUNT_OF_DAYS = re.compile("[内游]|[之以]内|[一三]餐|无理由|[均线]|千里|不见")
_CODE = re.compile("(?:号码?|版本|尾号|编码|验证码|密码|ip|工号|分机|[a-z]-)[是为:]? ?$")

_QUANTITY_BEFORE = re.compile(
    "(?:版本?|系统|安卓|鸿蒙|升级?到?|更新到|[评得打]?分|价格?|[度率比量重高宽长厚深径距积额费差值数速压]|成本|利润|系数|得分|条款|章节?|尺寸|规格"
    "|[涨降跌减加增少多]了?到?|提[高升]到?|平均|[房门]号|进度|完成了|答对|通过|大约|只有|才|共|卖|花了|占|用|见|[=×*+¥$]|[0-9]-|(?<![a-z])(?!by|ddl|due|eta|on|deadline|before)[a-z]{1,12})"
    "(?:是|为|只有|有|在|才|约|:)? ?$"
)
_UNIT = re.compile(
    "[%°℃*×+折倍万亿千百元块毛米吨斤克升寸度秒岁年天个件台条次人位名家张份箱分星章节款版匹码期级楼层成点]"
    "(?<!分(?=[享配批发]))(?<!升(?=级))(?<!年(?=会))(?<!人(?=[事员]))(?<!家(?=长))(?<!星(?=期))(?<!点(?=[名评检]))"
    "|公[斤里分顷]|[厘毫]米|平[方米]|立方|小时|工作日|周(?![一二三四五六日])|[美欧港日][元币金]|的(?:版本?|包|时候)|[这那]个?版|系统|以[上下]|左右的|"
    "(?!eod|[ap]m)[a-z]"
)
_DATE_BEFORE = re.compile(
    "(?:截[止至]到?|[改推延挪排拖等留][到至]|[定约排放]在|提前到|推迟到|延期到|[日交工档排]期|时间|最[晚迟快早]|预计|暂定|不晚于|ddl|deadline|due|eta|by|before)"
    "(?:是|为|写的|定的|:)? ?$"
)
_DATE_AFTER = re.compile(f"[之以]?前(?![端台])|[当那]天|放假|[上中下]午|[早晚]上|凌晨|[早晚]?{N}[点:]|截止|下班前|eod")
_EVENT_AFTER = re.compile(
    "(?:正式|准时|就|要|能|再|才|必须|一定|可以|[我你他咱]们?)?"
    "(?:上[线架新班市]|发|交|提[测交审]|开|到|出[货发差库结]|进场|入[职库场]|验收|签|寄|给|[装放请]|[生失]效|完[成工]|结束|报到|起|来|去|回|[之以]?后|考|搬|付|打款|盘点|培训|面试|见)"
)
_SECOND_DATE = re.compile(f"{TO}[01]?[0-9][./][0-3]?[0-9](?![0-9.])")
_WEEKDAY_AFTER = re.compile("\\(?(?:周|星期|礼拜)([一二三四五六日])")

_POINTS_BEFORE = re.compile(
    "(?:[这哪几第]|那(?=[一两]?$)|以[下上]|如下|补充|强调|总结|[说提讲写列]了?|[涨跌降扣加减让返]了?|[还只]?有|注意|明确|[高低多少]了?|比分|比例尺?|配比|坡度)$"
)
_POINTS_AFTER = re.compile(
    f"[:、]|(?:小|个人)?(?:建议|意见|要求|原因|问题|想法|看法|体会|说明|注意|不足|优势|内容|需要|考虑|区别|好处|感受|共识)|[{NUMERALS}](?![楼号人位会起定]|个人)|之间|档|一线|式|水|的?[返税利]|都很|配"
)
_CLOCK_CUE = re.compile("[之以]?[前后]|左右|多|准时|开[会始]|见|集合|出发|到|上班")
_RATIO_BEFORE = re.compile("(?:比分|比例尺?|配比|坡度|图纸|稀释|[比按])[是为照:]?$")
_RATIO_AFTER = re.compile("的?(?:比例|配|兑|稀释|图纸|模型|[赢输胜])")
_GREETING = re.compile("好(?![像了几多])|茶|安(?![排装全])|场|班(?![车])|饭|餐")
_NAME = re.compile("头条|科技(?![局园馆部处厅节])|[鞋药酒置实乳]业|珠宝|控股|传媒|资本|有限|之星|黄花")
_RECURRING = (
    "每",
    "每个",
    "每逢",
    "每天",
    "每日",
    "每周",
    "每月",
    "每个月",
    "每年",
    "天天",
    "every ",
    "平时",
    "工作日的",
)


def numbered_thing(match: re.Match[str], scene: Scene) -> bool:
    """3号线, 中山路18号, 7日游."""
    if _NUMBERED_THING.match(scene.text, match.end()) and not match[0].endswith("日"):
        return True
    equipment = match[0].endswith("号") and _NAMED_BY_ITS_END.match(scene.text, match.end())
    if equipment and number(match[1]) <= _FEW and not _DATE_BEFORE.search(scene.before(match.start())):
        return True
    if match[0].endswith("日") and _COUNT_OF_DAYS.match(scene.text, match.end()):
        return True
    return match[1] == "两" or bool(_ADDRESS_OR_CODE.search(scene.before(match.start()))) or lunar(match, scene)


def lunar(match: re.Match[str], scene: Scene) -> bool:
    return scene.text.endswith(("农历", "阴历", "初"), 0, match.start())


def code(match: re.Match[str], scene: Scene) -> bool:
    return bool(_CODE.search(scene.before(match.start())))


def announced_date(match: re.Match[str], scene: Scene) -> bool:
    """Whether the words around some figures say that a date is meant."""
    before, after = scene.before(match.start()), scene.after(match.end())
    if len(match[0]) > 4 and scene.text.strip() == match[0]:
        return True
    return bool(_DATE_BEFORE.search(before) or _DATE_AFTER.match(after)) and not (
        _UNIT.match(after) or _CODE.search(before)
    )


def figures_are_date(match: re.Match[str], scene: Scene, day: date) -> bool:
    """Whether 6.18, 6/18 or 6-18 is this day, and no version, price, fraction or range."""
    before, after = scene.before(match.start()), scene.after(match.end())
    padded = match["month"][0] == "0" or match["day"][0] == "0"
    dash = match["mark"] == "-" and not padded
    if match["named"]:
        spans_days = dash and int(match["month"]) < int(match["day"])
        return not spans_days and not _NUMBERED_THING.match(after)
    if second := _SECOND_DATE.match(after):
        after = after[second.end() :].lstrip()
    if _UNIT.match(after):
        return False
    if weekday := _WEEKDAY_AFTER.match(after):
        return "一二三四五六日".index(weekday[1]) == day.weekday()
    if scene.anchor or scene.text.strip() == match[0]:
        return True
    distance = (day - scene.today).days
    near = -45 <= distance <= 75
    if _DATE_BEFORE.search(before):
        return near or (len(match["day"]) == 2 and not _QUANTITY_BEFORE.search(before[:-2]))
    if _QUANTITY_BEFORE.search(before):
        return False
    if _DATE_AFTER.match(after):
        return near or len(match["day"]) == 2 or not after.startswith(("前", "之前", "以前"))
    if dash:
        return near and len(match["day"]) == 2 and bool(_EVENT_AFTER.match(after))
    if len(match["day"]) == 2 and 0 <= distance <= 180 and _EVENT_AFTER.match(after):
        return True
    return near and bool(second or len(match["day"]) == 2 or scene.backwards or _EVENT_AFTER.match(after))


def not_a_clock(match: re.Match[str], scene: Scene, *, dated: bool) -> bool:
    """快一点, 三点建议, 三点五万, 1:50的比例."""
    before, after = scene.before(match.start()), scene.after(match.end())
    if match["colon"] or match["meridiem"]:
        return not (match["part"] or dated) and bool(_RATIO_BEFORE.search(before) or _RATIO_AFTER.match(after))
    if match["half"] or match["quarters"] or match["short"] or match[0].endswith(("钟", "整")):
        return after.startswith("点") or match[0] == "一时半"  # 一点半点, 一时半会
    if match["minute"] or match["less"]:
        return False
    hour, placed = match["hour"], bool(match["part"] or dated)
    if match["open"] is not None:
        return not placed and bool(_POINTS_BEFORE.search(before))
    if hour == "一":
        if match["part"]:
            return after.startswith(("点", "都", "也", "儿", "事", "问题", "时间", "空"))
        return match["mark"] == "时" or not (
            (dated or not before or before.endswith(("到", "在"))) and (_CLOCK_CUE.match(after) or scene.anchor)
        )
    if match["part"]:
        return False
    if _POINTS_AFTER.match(scene.text, match.end()):
        return True
    if placed or _CLOCK_CUE.match(after):
        return False
    # Spoken hours stop at twelve, and 时 alone is usually "when".
    bookish = match["mark"] == "时" or (len(hour) > 1 and not hour.isascii() and hour not in ("十一", "十二"))
    return bookish or bool(_POINTS_BEFORE.search(before))


def not_a_part_of_day(match: re.Match[str], scene: Scene, *, dated: bool) -> bool:
    """早上好, 下午茶, 忙了一下午."""
    if dated:
        return scene.text.startswith("茶", match.end("part"))
    lasting = scene.text.endswith(("一", "整个", "两个", "半个"), 0, match.start())
    return lasting or bool(_GREETING.match(scene.text, match.end("part")))


def not_an_occasion(scene: Scene, start: int, end: int) -> bool:
    """Part of a firm's name, or something that recurs and so has no one date."""
    return bool(_NAME.match(scene.text, end)) or scene.text.endswith(_RECURRING, 0, start)
