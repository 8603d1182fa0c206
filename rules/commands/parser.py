"""Which command a request is, if it is one."""

import re
from datetime import datetime

from rules.commands.command import Command, Switch, Verb
from rules.commands.reminders import REMINDS
from rules.commands.todos import numbers, todo_commands
from rules.commands.words import ASKS, NUMERAL, bare, forms, part
from rules.script import plain
from rules.times import find_times

MAX_LENGTH = 500
"""Nothing longer is read as a command, except a note."""
_ANY_DAY = datetime(2026, 1, 5)
"""For telling whether words are a time, whichever time they are."""

_THAT = "(?:我?(?:刚才|刚刚|上面|前面)说?的?)?(?:[这那上]一?[条句段个]?(?:消息|话)?)?"
_OFF = "(?:暂停|停止|停掉|关闭|关掉|停用|关|停)"
_ON = "(?:恢复|开启|打开|启用|重新开启|继续|开始)"
_WHAT = "(?:本群的?)?(?:每[天日周]的?|自动|定时|到期|待办|逾期)?(?P<s>提醒|催办|纪要|日报|总结|周报|记录)(?:功能|推送)?"
_SWITCHES = {
    "提醒": Switch.REMINDERS,
    "催办": Switch.REMINDERS,
    "催": Switch.REMINDERS,
    "纪要": Switch.MINUTES,
    "日报": Switch.MINUTES,
    "总结": Switch.MINUTES,
    "周报": Switch.WEEKLY,
}
_DROP = "(?:取消掉?|删除|删掉|去掉|撤销|删)"
_WRONG = (
    "你?(?:这个?|[说答记写]的|回答|答案|纪要)?(?:不对|不正确|不准确?|有误|错了|不对不对|[答说搞弄记写]错了|答非所问)"
)

_NUMBERED = "(?P<s>[#第]?[0-9]{1,6}[号条]?)"
_FIXED = [
    *forms(
        Verb.HELP,
        "/?(?:帮助|help|菜单|使用说明|使用帮助|用法|指令|命令)(?:列表)?|[?]|(?:你|这个?)?(?:怎么|咋|如何)使?用你?[?]?",
        "你?都?(?:能|会|可以)(?:帮我)?(?:做|干)些?(?:什么|啥|嘛)[?]?",
        "你?(?:有|支持)(?:哪些|什么|啥)(?:功能|命令|指令)[?]?",
    ),
    *forms(
        Verb.UNDO,
        "(?:[说搞弄点]错了[, ]?)?(?:撤销|撤消|撤回|还原|undo|改回去|改回来)"
        "(?:刚才|刚刚|上一[步条个次])?的?(?:那[条个])?(?:操作|修改|命令)?",
        f"(?:撤销|撤消) ?{_NUMBERED}",
    ),
    *forms(Verb.OMIT, f"{_THAT},? ?(?:别|不要|不用|不必|请勿|勿)(?:记录?|(?:记|写|放)[进入到]纪要里?){_THAT}"),
    *forms(
        Verb.PAUSE,
        f"先?暂停(?:(?:{NUMERAL}|半)个?(?:分钟|小时|天|会儿?))?|先别记录|先?{_OFF}(?:一下)?{_WHAT}",
        f"把?{_WHAT}先?{_OFF}",
        "(?:以后)?(?:别|不要|不用)再?(?:发(?=[纪日周]))?(?P<s>催|纪要|日报|周报)",
    ),
    *forms(Verb.RESUME, f"恢复|取消暂停|解除暂停|{_ON}(?:一下)?{_WHAT}", f"把?{_WHAT}(?:恢复|开启|打开)"),
    *forms(
        Verb.LIST_REMINDERS,
        "(?:查看|查|看看|看|列出|列)?一?下?(?:我设?的|所有的?|全部|群里的)?(?:定时)?提醒(?:列表|清单|呢|有哪些)?[?]?",
        "(?:我|群里)?(?:现在)?都?(?:有|设了|设置了|定了)(?:哪些|什么|啥|几个)提醒[?]?",
    ),
    *forms(
        Verb.CANCEL_REMINDER,
        f"{_DROP}(?:我的)?提醒:? ?(?P<s>.{{0,30}}?)",
        f"{_DROP}(?P<s>.{{1,30}}?)的?(?:那[个条])?提醒",
        f"把?提醒 ?(?P<s>[#0-9][0-9#、和, ]{{0,30}}){_DROP}",
        f"把?(?P<s>.{{0,30}}?)的?(?:那[个条])?提醒{_DROP}",
        "(?:别|不要|不用)再?提醒我?(?P<s>.{0,30}?)",
    ),
    *forms(
        Verb.WEEKLY,
        "(?:发|出|来|生成|看看?)?(?:一?[下份个])?(?P<v>[本这上]个?(?:周|星期))?的?周报(?:发一?下)?",
        "(?P<v>[本上]周)报",
    ),
    *forms(Verb.WRONG, f"{_NUMBERED} ?(?:不对|有误|错了)|{_WRONG}"),
]
_CORRECTION = re.compile(f"{_WRONG}[啊呀吧]?[ ,。!:]{{1,3}}(?P<v>.+)", re.DOTALL)
_THEIR_TODOS = "(?:名下|手上|手头|手里)?的?(?:所有|全部)?的?(?:待办|任务|工作|活儿?|事情?)"
_HAND_OVER = [
    re.compile(pattern + "(?:全部|全都|都|全|一起|统一){0,2}(?:转交?|移交|交接?)?给 ?(?P<v>[^,。]{1,20}?)[了吧]?")
    for pattern in (
        f"(?P<s>[^,。]{{1,20}}?)(?:已经?|要)?(?:离职|调走|调岗|休假|请假|走|退群)了?"
        f"[, ]{{0,2}}把?[他她]?(?:{_THEIR_TODOS}|的)?",
        f"[把将]?(?P<s>[^,。#0-9这那]{{1,20}}?) ?{_THEIR_TODOS}",
    )
]
_TAKE_OVER = re.compile(
    f"[让由]?(?P<v>[^,。]{{1,20}}?) ?来?接[手管](?![的了]) ?(?P<s>[^,。#0-9]{{1,20}}?) ?{_THEIR_TODOS}"
)
_KIND = "(?P<s>待办|任务|todo|结论|决定|决议)"
_NOTE = re.compile(
    f"(?:(?:记录?|登记|备忘)一?下来?|记上|记住|记一笔|记个事儿?|记着|记(?=[:\n]|$)|备忘(?=[: ]))"
    "(?:这[条个句](?:消息|话)?(?=$|[,: ]))?[,: ]{0,3}"
    f"(?:一?[个条]?{_KIND}(?=$|[,: \n]))?"
    f"|(?:[给帮](?P<o>[^,。 ]{{1,12}}?) ?)??(?:记录?|加|添加|新增|新建|创建|建)"
    f"[成为]?一?[个条项]?{_KIND.replace('<s>', '<n>')}(?![的了])"
    "|(?P<k>待办|结论):"
)
_NOTE_AFTER = re.compile(
    f"把?(?P<v>.{{0,300}}?)[,。 ]{{0,2}}(?:帮我|帮忙|麻烦|你)?(?:记录?一?下来?|记上|记[成为]{_KIND})吧?"
)
_WANTS_MINUTES = re.compile(
    ".{0,12}(?:的|会议|群聊)(?:纪要|讨论|内容|聊天|要点|重点)|.{0,12}(?:聊|说|讨论)了些?(?:啥|什么)"
)
_LOOKS_BACK = re.compile("上次|上回|之前|当时|以前|刚才|昨天|前天")
_ABOUT_REMINDING = re.compile(
    "(?:[没已]|[别不](?!要?忘)|如何).{0,4}$|^(?:写|拟|编|起草|翻译|润色)[个一份条段下]|[的条句]$"
)


def looks_like_command(text: str) -> bool:
    return any(not command.loose for command in parse(text))


def parse(text: str) -> list[Command]:
    """The commands in a request, in order. Only commands about todos come several at a time."""
    text = bare(text) or text.strip()
    said = plain(text)
    if note := _note(text, said):
        return [note]
    if len(text) > MAX_LENGTH:
        return []
    if command := _fixed(text, said) or _reminder(text, said) or _note_after(text, said):
        return [command]
    if correction := _CORRECTION.fullmatch(said):
        rest = part(text, correction, "v")
        commands = [command for command in todo_commands(rest) if command.numbers]
        return commands or ([] if ASKS.search(plain(rest)) else [Command(Verb.WRONG, value=rest)])
    return _hand_over(text, said) or todo_commands(text)


def _fixed(text: str, said: str) -> Command | None:
    for verb, form in _FIXED:
        if match := form.fullmatch(said):
            subject = part(text, match, "s")
            if verb in (Verb.PAUSE, Verb.RESUME):
                return Command(verb, subject=_SWITCHES.get(plain(subject), Switch.ALL))
            if verb is Verb.WEEKLY:
                return Command(verb, value=part(text, match, "v"))
            if not ASKS.search(plain(subject)):
                listed = numbers(plain(subject))
                return Command(verb, listed, "" if listed else subject)
    return None


def _note(text: str, said: str) -> Command | None:
    match = _NOTE.match(said)
    if match is None or _WANTS_MINUTES.fullmatch(said, match.end()):
        return None
    if re.match("[了没吗]|的", said[match.end() :]) and ASKS.search(said):  # 记下来了吗
        return None
    kind = match["s"] or match["n"] or match["k"] or ""
    content = text[match.end() :].strip(" \n,，:：。")
    return Command(Verb.NOTE, subject=kind, value=f"{part(text, match, 'o')} {content}".strip())


def _note_after(text: str, said: str) -> Command | None:
    match = _NOTE_AFTER.fullmatch(said)
    if match is None or re.search("[没别不谁]有?[要用]?$", match["v"]) or _WANTS_MINUTES.fullmatch(match["v"]):
        return None
    content = "" if re.fullmatch(_THAT, match["v"]) else part(text, match, "v")
    return Command(Verb.NOTE, subject=match["s"] or "", value=content)


def _hand_over(text: str, said: str) -> list[Command]:
    match = next(filter(None, (form.fullmatch(said) for form in (*_HAND_OVER, _TAKE_OVER))), None)
    if (
        match is None
        or ASKS.search(said)
        or re.match("我(?:看|列|发)", match["v"])
        or re.search("[发列念]$", match["s"])
    ):
        return []
    # 小马的待办给我 asks for a list.
    if not re.search("[转交]给|交接给|接[手管]|[都全部]给(?!我)", said):
        return []
    return [Command(Verb.HAND_OVER, subject=part(text, match, "s"), value=part(text, match, "v"))]


def _reminder(text: str, said: str) -> Command | None:
    """提醒我一下… with no time to come is how people ask to have their memory refreshed."""
    match = REMINDS.search(said)
    if match is None:
        return None
    before, after = said[: match.start()], said[match.end() :]
    if ASKS.search(before) or _ABOUT_REMINDING.search(before) or re.search("(?:吗|没|没有|了吧)[?]?$|^我?的", after):
        return None
    coming = [span for span in find_times(text, _ANY_DAY) if not _LOOKS_BACK.match(plain(span.text))]
    timed = "每" in before or any(span.start < match.start() for span in coming)
    if not timed:
        opens = (
            re.fullmatch("(?:记得|别忘了|到时候?|回头|待会儿?|等会儿?|一会儿|稍后|晚点|[设定加建]置?一?个)?", before)
            and "提醒" in match[0]
        )
        recalls = (ASKS.search(after) or _LOOKS_BACK.search(after)) and not any(span.at for span in coming)
        if (recalls or not opens) and not (coming and re.fullmatch("我|我一下|大家", after)):
            return None
    return Command(Verb.REMIND, subject=text)
