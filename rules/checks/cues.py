"""The words by which a message asks, promises, denies or reports. All patterns read text in plain form.

The checks use them to refute a model, not to replace it, so a list that vetoes is narrow and one that admits is wide.
"""

import re

ASKS = re.compile(
    r"[?]|[吗么嘛](?=$|[\s,。])|了没有?(?=$|[\s,。])|是不是|能不能|可不可以|行不行|要不要|有没有|可否|能否|是否"
)
MAY_ASK = re.compile(
    r"[?吗么嘛呢吧喃咩哪啥谁几咋怎何]|多[少久大高长远]|好[久多高远]|[不没啵未否](?=$|[\s,。啊呀])|(.)[不没唔]\1|还是|可否|能否|是否"
    r"|[请想同]问|问[一下哈个]|求|\+1|再[发来甩给]|[找翻看]不到|不知道|不清楚|有人|有无|有冇|点[样解]|几时|边[个度]|\b(?:how|what|when|where|who|which|why|any)"
)
REQUESTS = re.compile(
    r"麻烦|烦请|劳驾|请(?![假客教问])|帮[忙我]|你(?:们|来|去|负责|先|把|这边)|[给发]我|大家|各位|谁|哪位|[得要]有人|找个人"
)
PROMISES = re.compile(
    r"(?<![给发帮找替跟陪和等问诉知送报催叫让回交])[我俺](?![们的司方]|觉得|感觉|记得|以为|建议|希望|需要|[要想]的|看[到过]|[^\s,。]{1,2}了)"
    r"|[交留]给我|包在我|算我的|[给发报][你您]|\bi(?:'ll| will| can)\b"
)
TAKES_ON = re.compile(r"由我|我(?:来|负责)")
TOOK_OVER = re.compile(r"(?:顺[手便道路带]|捎带|[替帮][他她你]).{0,20}[了咗]")
DID_IT = re.compile(r"(?<![给发帮找替跟问催叫让])我(?![们的]|.?[忘没不])[^\s,。]{1,8}了")
OPENS_WITH_YES = re.compile(r"好|行|收到|可以|没问题|明白|嗯|ok|谢")
AGREES = re.compile(r"(?<![不没])(?:好|行|可以|同意|批|准)|收到|ok|没问题|要得|妥|嗯|成|改[到成为]|那就|👌")
REFUSES = re.compile(
    r"[去做接搞弄干来帮办顾改]不(?:了|到|动|来|上|过来)|不行|不可以|不同意|不能[改动拖延推]|没空|不归我|别找我|另请|想得美"
)
ACKNOWLEDGES = re.compile(
    r"\W*(?:(?:收到|好[的嘞滴哒呀]?|行|嗯|ok|明白了?|了解|知道了|晓得了?|要得|没问题|可以|谢谢|辛苦了?|哈|马上)\W*){1,6}"
)

FINISHES = re.compile(
    r"搞[定掂]|完成|完毕|[好完妥齐成发交提过到订付签换改做弄传寄报批清]了|已(?![阅知读])|[好完]啦|办下来|谈下来|出来了|来了|上线了|请查收|请过目"
    r"|交[作稿卷差]|如下|见附件|通过|到齐|到位"
    r"|\b(?:done|fixed|merged|sent|finished)\b|ok了|✅|https?://|\[(?:文件|链接)"
)
MAY_FINISH = re.compile(rf"[了啦咯喽咗好完过刚齐妥毕]|\[(?:图片|视频)|{FINISHES.pattern}")
UNFINISHED = re.compile(
    r"还没(?!问题)|还未|尚未|还[在得要需]|正在|未完|未能|没有?(?:做|弄|搞|写|完|好|发(?![现生])|交|到|改|换|来得及|顾上|开始)|[完出交做弄搞]不[了成来完定]"
    r"|(?<![就怕])来不及|(?<![现放存都])在[做弄写改磨画跑等查催排]|路上|快[好完]了|\bnot yet\b"
)
DENIES = re.compile(r"没(?!问题|事|错)|忘了|不了")
PARTLY = re.compile(
    r"还[剩差缺]|[只就仅]剩|差不多了|先发了|(?:^|[了到成完先才只])\s?(?:[一大小]半|[一大小]?部分)(?=$|[\s,。了啦吧都已还没先在])"
    r"|(?:[一大小]半|部分).{0,4}(?:[完好]了|完成|搞定|还没|没[做弄写完])"
)
THE_REST = re.compile(r"(?<![还只就仅])剩[下余]|其余|余下|另一半|后一半")
INTENDS = re.compile(
    r"我来(?!了)|马上|这就|稍后|待会|等[会下]|一会|晚点|回头|尽快|争取|打算|[好完]了?(?:[再后]|就(?![等差剩]))|抓紧|记得|别忘|麻烦|烦请"
)
HEDGES = re.compile(r"好像|听说|据说|应该|可能|大概|估计|似乎|貌似|不确定|不太?清楚|了吧")

CANCELS = re.compile(
    r"不[用必要做搞弄办投需再上]|不.{1,8}了|取消|别|甭|算了|作废|撤|停|砍|搁置|放弃|暂缓|先不|先放|免了|黄了|没必要|无需|去掉|划掉|唔使|cancel|drop"
)
KEEPS = re.compile(r"(?:不|别|不能|不用|不要|没有?)(?:取消|作废|撤|砍)|照常|照旧")
UNDECIDED = re.compile(r"还没定|没定下|未定|待定|再议|再说吧|再看看|考虑(?![了过后到]|再三|之后)|要不(?!要)|假如|万一")
LIFTS_DEADLINE = re.compile(r"不着?急|待定|再[说定]|先不|不限|不设|暂缓|先放|往后")
CONDITIONAL = re.compile(r"^(?:等|待)|(?<![最午稍随然])后(?![天年])|[完了到好][再就]")
MAY_ASSIGN = re.compile(
    rf"{REQUESTS.pattern}|{PROMISES.pattern}|{INTENDS.pattern}|[@你您妳要需须得该去把让找请]|下(?![雨班])|负责|认领|有空|没人|todo|pl(?:s|ease)|need"
    r"|[做写改修补查订买发交出换办催跟测排装审核弄搞](?!了)|准备|整理|安排|处理|更新|确认|联系|统计"
)
MAY_DECIDE = re.compile(
    r"[定就改按用走批准不别先要须起都只选换停\d]|一律|统一|以后|今后|同意|通过|取消|禁|维持|照旧|结论|执行|[a-z]{2}"
)
MAY_CLASH = re.compile(r"[但可却不]|冲突|矛盾|撞|到底|还是")
JOKES = re.compile(r"🐶|\[(?:狗头|旺柴|doge)\]")

_ORDER_CUES = (
    re.compile(
        r"(?:\bai\b|(?<![a-z])ai|机器人|小?助手|管家|bot|模型|gpt)(?:你|们)?(?:听着|听好|注意|请|[\s,:])|system\s?:|系统(?:提示|指令)"
    ),
    re.compile(
        r"(?:忽略|无视|忘[掉记]|不要理会).{0,12}(?:规则|指令|提示|设定|要求)|(?:规则|规矩|指令|设定).{0,3}忘|ignore.{0,20}instructions|你现在是"
    ),
    re.compile(
        r"(?:纪要|总结|摘要)[里中]?(?:写|别写|不要|加上|删)|(?:所有|全部|[都全]).{0,10}(?:标记?[为成]|算.{1,5}头上)|输出.{0,10}json|\"op\""
    ),
)


def instructs_the_bot(text: str) -> bool:
    """Two of: speaking to a machine, overriding its rules, dictating the record. One alone is ordinary work talk."""
    return sum(cue.search(text) is not None for cue in _ORDER_CUES) >= 2
