"""Commands about todos: 完成 12, 3和5都做完了, 报价单那个延到下周三."""

import re
from dataclasses import replace

from rules.commands.command import Command, Verb
from rules.commands.words import ASKS, EDGES, NUMERAL, forms, number, part
from rules.script import plain

MAX_NUMBERS = 20

_NOUN = "(?:待办事项|待办|任务|事项|todo|事情|事儿?|活儿?|工作)"
_ONE = (
    "(?:(?:待办|任务|事项|todo|编号) ?)?"
    f"(?:第 ?{NUMERAL} ?[条项号]|第[0-9]{{2,6}}个|(?:# ?)?{NUMERAL}(?![0-9])(?: ?[号项])?)"
)
_JOIN = "(?: ?(?:[和跟与及、,/+&到至~-]|还有|以及) ?| |(?=#))"
_NUMBERS = re.compile(f"(?>{_ONE})(?:{_JOIN}(?>{_ONE})){{0,{MAX_NUMBERS}}}")
_EACH = re.compile(f"([到至~-])?[ #第]{{0,3}}({NUMERAL})")
_BEFORE = re.compile("(?:我?(?:已经|已)?[把将] ?)?(?:我的|我们的|我那[个条项]|我(?= ?[#第0-9])|[这那]个(?=.{2}))? ?")
_FILLER = re.compile(
    "(?:[ ,:]|我们?|已经|已|都|也|全部|均|刚刚|刚才?|早就|终于|总算|先|就|再|还是|直接|可以"
    "|帮我|给我|麻烦|请|要|得|需要){0,6}$"
)
_MARK = re.compile(f" ?的?(?:[这那][两三几一]?[个条项件]{_NOUN}?|[这那]?{_NOUN}|(?<=[0-9 ])[这那])$")
_POINTER = re.compile(f"(?:刚才|刚刚|上面|上一条|它|这|那|第{NUMERAL}个|[两三]个)?")
_COPIED_LINE = re.compile(r"(?:· ?|【[^】]{1,20}】)?#([0-9]{1,6}) [^#]{2,120}[ ,]")
_NOT_A_NAME = re.compile("[,。;!\n]|[没不别未快才能会想]$|差不多|基本|大概|应该|可能|预计|估计|争取|马上|一半|部分")
_CLAUSE_END = re.compile(
    "[,，。;；!！\\n]|(?<=[0-9] 完成|[0-9] 取消) (?=[#0-9])|(?<=[完定消好]了) (?=[#0-9]{1,6} ?[^ 0-9])"
)
_CONDITION = re.compile("如果|要是|假如|万一|除非|的话|才怪|听说|据说|好像|^等")

_T, _V = "(?P<t>.{0,130}?)", " ?(?P<v>[^,。;\n]{1,40}?)"
_DUE = "(?:的? ?(?:截止时间|截止日期|完成时间|截止|期限|时间|日期|ddl|deadline))"
_OWNER = "(?:的? ?(?:负责人|责任人))"
_FINISHED = (
    "(?:(?:做|弄|搞|办|干|处理|改|写|发|交|修|整|签)(?:完|好|妥|掉)|完成|搞定|搞掂|办结|完结|完工|解决|done|finished)"
)
_DROP = "(?:取消掉?|作废|撤掉|砍掉|cancel)"
_DELETE = "(?:删除|删掉|删|去掉|移除|别记|不用记|不要记)"
_MARK_AS = "(?:标记?|设置?|改|置)[为成]"
_PASS = "(?:转交给?|移交给?|交接给|转给|交给|派给|指派给|分配给|分给|改派给?|换给|改给)"
_SHIFT = "(?:延期|延后|延迟|延长|推迟|推后|顺延|往后[推延挪]|提前|改期|延|推)"

_FORMS = [
    *forms(Verb.REWORD, f"{_T}的? ?(?:内容|描述|标题|名字|名称)(?:改[成为]|换成|应该?是|是|:)(?P<v>.{{1,400}})"),
    *forms(Verb.UNDATE, f"{_T}(?:不设|不定|不要|去掉|取消|没有){_DUE}", f"(?:去掉|取消|清除){_T}{_DUE}"),
    *forms(Verb.UNDATE, f"{_T}{_DUE}(?:去掉|取消|待定|不要)"),
    *forms(
        Verb.REOPEN,
        f"{_T}(?:其实)?(?:还没有?|并?没有?|尚?未)(?:{_FINISHED}|完)",
        f"{_T}(?:重新打开|重新开启|重开|恢复|返工|重做|{_MARK_AS}(?:未完成|进行中))",
        f"(?:重新打开|重新开启|重开|恢复|reopen){_T}",
        f"(?:撤销|取消){_T}的?完成(?:状态)?",
    ),
    *forms(
        Verb.WITHDRAW,
        f"{_T}(?:不是|不算)一?个?(?:待办|任务|todo)",
        f"{_T}(?:{_DELETE}|记错|记重|重复|是误(?:记|识别)的?|是开玩笑的?)",
        f"{_DELETE}{_T}",
    ),
    *forms(
        Verb.CANCEL,
        f"{_T}(?:{_MARK_AS}已?)?(?:{_DROP}|不(?:用|需要)?(?:做|弄|搞|办|跟)了|不需要了|不用了)",
        f"{_DROP}{_T}",
    ),
    *forms(
        Verb.DONE,
        f"{_T}(?:{_MARK_AS}已?|标记)?(?:完成|搞定|搞掂|办结|done|关闭|关掉|勾掉|划掉|打勾|结项|已办|已发|已交)",
        f"{_T}(?:{_FINISHED}|ok|好|完|妥|完事儿?)(?:了|啦|咯|喽)",
        f"{_T}已经?{_FINISHED}",
        f"我?(?:已经?)?(?:标记)?(?:{_FINISHED}|关闭|关掉|勾掉|划掉|close)了?:?{_T}",
    ),
    *forms(
        Verb.CLAIM,
        f"我?来?(?:认领|接手|领取|领)了?(?:一下)?{_T}",
        f"我来?(?:做|负责|接|跟|办){_T}",
        f"{_T}(?:我来(?:做|弄|办|跟进?|负责|处理)?|我(?:认领|接手?|领|负责)|认领|归我|算我的)",
    ),
    *forms(Verb.RELEASE, f"{_T}(?:不是我的|不归我管?|不是我负责的?|{_MARK_AS}待认领)", f"(?:取消|放弃)认领{_T}"),
    *forms(
        Verb.REASSIGN,
        f"{_T}{_OWNER}(?:[改换][成为]?|应该是|是|:){_V}",
        f"{_T}{_PASS}{_V}(?:来?(?:做|负责|跟进?|处理|办))?",
        f"{_T}(?:改由|改[成为]由?|换成?|由|让|应该是|是){_V}来?(?:做|负责|跟进?|处理|接手?)的?",
        f"{_T}(?:换个?人|换负责人|改负责人|转交|转出去|改派)",
        f"(?:转交|改派){_T}(?:给{_V})?",
    ),
    *forms(
        Verb.MOVE,
        f"{_T}{_DUE}(?:[改换调定设][到成为在至]?|应该是|是|:)(?:{_V})??",
        f"{_T}{_DUE}?(?:{_SHIFT}|改|挪|调整?|放|移)[到至在]{_V}",
        f"{_T}{_DUE}?(?P<v>{_SHIFT} ?(?:{NUMERAL}|半) ?个?(?:工作日|天|周|星期|礼拜))",
        f"{_T}(?:{_SHIFT}|改个?时间|改一?下时间|改期限)",
        f"(?:延期|推迟|延后|改期){_T}(?:[到至]{_V})?",
    ),
    *forms(Verb.CHANGE, f"{_T}(?:修?改[成为]|换成|更正为)(?P<v>.{{1,400}}?)"),
]
_ONLY_BY_NUMBER = [
    *forms(Verb.CONFIRM, f"我?确认{_T}(?:无误|没错|属实)?", f"{_T}(?:确认(?:无误|属实)?|没错|属实)(?!了|一下)"),
    *forms(Verb.DONE, f"{_T}(?:[关发交办]|结束)了", f"{_T}(?<= )(?:{_FINISHED}|ok)"),
    *forms(
        Verb.MOVE,
        f"{_T}截止{_V}",
        f"{_T}(?P<v>(?<=[0-9] )[今明后本这下周月][^,。;]{{1,10}}?)(?:再[交做发]|(?<=前)完成)",
    ),
    *forms(
        Verb.REASSIGN,
        f"{_T}(?:给|归|转(?![了到发])|换(?![了成])){_V}(?:来?(?:做|负责|跟进?))?",
        f"{_T}(?:应该)?是{_V}的",
    ),
    *forms(Verb.CHANGE, f"{_T}改(?![得的过了])(?P<v>[^,。;]{{2,12}}?)", f"{_T}(?:修改|改)"),
]
_TO_FORWARD = re.compile("我[好再要来去得]?转发?给")
"""What the asker means to do with the answer, and no handover."""
_BARE_TALK = re.compile("(?:好|ok|完|妥|不用|不需要|我来|领|推|延|删|重复|恢复)[了啦吧]?|[已未]完成")


def todo_commands(text: str) -> list[Command]:
    """The commands of a sentence. Beside one that names a number, any other clause is taken for a remark."""
    whole = _clause(text)
    if whole and whole.verb is Verb.REWORD and not ASKS.search(plain(whole.subject)):
        return [whole]
    if ASKS.search(plain(text)) or _CONDITION.search(plain(text)):
        return []
    if whole and whole.verb is Verb.REASSIGN and not whole.numbers and _TO_FORWARD.search(plain(text)):
        return []
    found: list[Command] = []
    for command in filter(None, map(_clause, _clauses(text))):
        if found and not (command.numbers or command.subject or command.loose):  # 12转给小罗，改到周五
            found.append(replace(command, numbers=found[-1].numbers, subject=found[-1].subject))
        elif command.numbers or (command.subject and not command.loose):
            found.append(command)
    return [whole] if whole and len(found) < 2 else found[:MAX_NUMBERS]


def numbers(words: str) -> tuple[int, ...]:
    """What 12, #3和#5 or 第3条到第5条 lists. Empty if the plain words are anything else, or list too many."""
    if not _NUMBERS.fullmatch(words):
        return ()
    found: list[int] = []
    for through, numeral in _EACH.findall(words):
        last = number(numeral)
        first = found[-1] + 1 if through and found else last
        if not 0 <= last - first < MAX_NUMBERS:
            return ()
        found += range(first, last + 1)
    return tuple(dict.fromkeys(found)) if len(found) <= MAX_NUMBERS else ()


def _clauses(text: str) -> list[str]:
    """A comma within a list of numbers ends no clause."""
    clauses: list[str] = []
    for clause in filter(None, (piece.strip() for piece in _CLAUSE_END.split(text))):
        if clauses and numbers(plain(clauses[-1])):
            clauses[-1] += f",{clause}"
        else:
            clauses.append(clause)
    if len(clauses) > 1 and numbers(plain(clauses[-1])):
        clauses[-2:] = [",".join(clauses[-2:])]
    return clauses


def _clause(text: str) -> Command | None:
    said = plain(text)
    readings = [_reading(text, verb, form.fullmatch(said)) for verb, form in _FORMS]
    terse = (_reading(text, verb, form.fullmatch(said)) for verb, form in _ONLY_BY_NUMBER)
    found = [*filter(None, readings), *(command for command in terse if command and command.numbers)]
    best = min(found, key=lambda command: (not command.numbers, command.loose), default=None)
    return replace(best, loose=True) if best and _BARE_TALK.fullmatch(said) else best


def _reading(text: str, verb: Verb, match: re.Match[str] | None) -> Command | None:
    if match is None:
        return None
    command = Command(verb, value=part(text, match, "v"))
    if copied := _COPIED_LINE.fullmatch(match["t"]):
        return replace(command, numbers=(int(copied[1]),))
    words = part(text, match, "t")
    if words.startswith("的"):  # 已完成的任务 asks for a list
        return None
    before, filler = _BEFORE.match(plain(words)), _FILLER.search(plain(words))
    if verb is Verb.DONE and filler and re.search("[要得再]", filler[0]):  # 12 要完成 is a plan
        return None
    words = words[before.end() if before else 0 : filler.start() if filler else None]
    mark = _MARK.search(plain(words))
    words = words[: mark.start() if mark else None].strip(EDGES)
    if listed := numbers(plain(words)):
        return replace(command, numbers=listed)
    if _POINTER.fullmatch(plain(words)):
        return command
    if _NOT_A_NAME.search(plain(words)) or not 2 <= len(words) <= 24:
        return None
    # 报价单的事取消了 is about a todo, but 恢复数据的事 may be a subject to look up.
    marked = mark and re.search("[的这那]" if match.start("t") == 0 else "[这那]|的(?:待办|任务)", mark[0])
    return replace(command, subject=words, loose=not marked)
