"""Classes of words that only hint at a route, and what each counts for. White space separates alternatives."""

from collections.abc import Mapping, Sequence

from rules.routing import words

ENOUGH = 4
"""The least score with which a route wins."""

MARGIN = 1
"""How far ahead of the next route it must be."""

_YES_OR_NO = r"""
[吗嘛么没不未否伐冇吧呢?][啊呀哦啦]?(?:$|[\s,?]) 是不是 是否 有没有 有无 没有[啊呀] 了[哈啊]$ 还[在没].{1,6}[啊呀]$
"""
_HOW = "咋 怎 如何 啷个 点样 到(?:哪|啥|什么) 几成 几步 还差 (?:时候|多久|哪天|几号|几时)才?(?:能|可以|会)"
_WHAT = "啥 什么 哪些 哪几 咩 乜 神马 么子 嘛$ 多少[事活] 几[件项条样桩]"
_GIVE = r"""
帮[我忙] 给[我个下份] 麻烦 ^[请求把要来] [来出发整求要弄甩]一?[个份张下] 一下 看[看下] 瞅瞅 [列发拉报找]出来 下$
排一?[排下] 发[来过] 有没有 有无 (?<![a-z])(?:pls|please|show|send|list|give)
"""
_TALK = """
聊 讨论 [谈吵争唠侃倾扯摆] (?<![会协建])议 商[量议讨] 交流 沟通 嘀咕 掰扯 发言
[说讲][了的咗过]?[点些个]?[啥什咩乜哪] [说讲]的[^那这]
"""
_CHAT = """
群 消息 聊天 大[家伙] [他她你]们 各[位方人] 楼上 [那这]一?大?[段串堆场] 话题 [几上][十百]条 99 上面 刷屏 爬楼
会[上议里的开后] [的个场次早晨周例晚月头盘审班训开]会(?![儿计员])
"""
_PERIOD = r"""
[今昨前寻琴][天日晚儿早朝夜] [这本上半]半?[个一]?(?:周|月|星期|礼拜) [上下中]午 [早晚]上 夜[里间] 最近 刚[刚才那] 期间
[两几三半一][天周] 小时 [\d一二三四五六七八九十]月 周[一二三四五六日末] 前面 today yesterday week
"""
_GIST = """
内容 重点 要紧 重要 关键 主要 大[意概致事] [概梗][况括概要] 综述 简[版单短要述] 缩一?[缩下] 归个?[总拢类] 总的 总[节洁]
盘[点一] 值得看 新情况 意见 看法 态度 反应 [说讲][说讲下]
汇报 结论 观点 干货 精华 [一两三几]句话 成[一两三几][条点段] 记录 [写记]下来 digest catch.?up brief highlight
"""
_MISSED = """
太[多长] [这那]么多 看不[过完] 没[看空参来赶去听跟] 不在 错过 漏[了掉] 溜了 请了?假 休假 刚[回进醒下] [需该]要?知道
"""
_PERSON = rf"""
(?<![帮给发诉问])[我俺咱] 本人 自己 谁 大家 每个?人 各[人自] @ [部组科队][门的还有里]? [那这][边儿] 手[上头里] [身头]上
名下 [老小阿][{words.SURNAMES}] [{words.SURNAMES}][姐哥总工] 经理 师傅 老师 主任 (?<![a-z])my
"""
_OWING = rf"""
{words.UNFINISHED} [没未]有?[做干弄搞办给回收整打兑] 必须 遗留 积压 悬着 尾巴 剩[下余的] 还差.{{0,3}}[没未] 轮到
[让叫要等归找派]着?我.{{0,2}}(?:[做干弄搞办交跟处批确签的]|$) 让[做干弄办] 接下来 先[做干弄搞办]
[要得该][做干弄搞办忙跟]
负责的 还有事 最急 要紧事 优先 due 答应 承诺
"""
_WORK = """
任务 活(?![动跃]) [啥么些少件的有]事 事[项情儿] 工作 作业 问题 坑 tasks? items?
(?:交|做|干|办|弄|完成|处理|名下|line)的$
"""
_CHANGE = """
完 妥 好了 成[了功没] 搞[定掂] 定[了下稿] 通过 批[了下复准] 审 签 上线 交付 到[账货位港] 落[实地] 解决 处理 收尾 恢复
[开动竣复]工 启动 推[进到得] 进[行渡] 流程 搁置 [黄凉停卡]了 取消 延[期后] 变[化动] 希望 正常 [下出回]来 答复 回[复应信]
结[果束案] 还[在没压卡等] 份上 [得的]咋 咋着 还在[做干弄改修装建谈办走跑写审] [做干弄改修装建谈办走跑写]到 验收 发货
生效 开[始通业] 准信 着落 咋回事
"""
_MATTER = "[的那这]件?[个档]?事 现在 目前 后[面来头] 到底 已经 如今 眼下 那边"
_THING = r"""
[表单图码证书册函票号价费款址稿版卡章率期位额量户站网包]是?呢?$ 信息$
文[件档] 资料 材料 合同 协议 方案 报[告价表] 手册 图[纸片] 照片 截图 视频 录[音屏]
附件 [课软配零]件 教程 [发传给写荐享]的那?[个张份家本]?[^\s的]{1,3}$
[班课程度格录]表 表格 名[单字称片] 全称 简称 清单 发票 [专普]票 执照 钥匙 航班 车次 门禁 政策 制度 规[定则范格] 要求
标准 条款 参数 配[方置比] 费用? [押约定租]金 地[点方] 时间 日期 颜色 什么色 尺[码寸] 品牌 [资料]质 微信 入职 报销 通知
(?<![a-z])(?:link|url|pdf|ppt|excel|docs?|file|id|password|address|logo|code)(?![a-z])
"""
_SOURCE = "[说发传提给定写]的[那这]? 上[次回] 之前 原[话文] 当时 约定 最新 那[个张份家篇] 的.{2,4}$ 呢$"
_BARE = r"^(?![^的]*[我你了很太真在没不就别已都也挺])[\w\s]{2,10}(?<![了吧啊呀哈啦])$"
_CHOICE = r"还是 (?P<either>\w)不(?P=either) [带用写填选开要][啥什哪]"

WEIGHTS: Sequence[tuple[str, Mapping[str, float]]] = (
    (words.QUESTION, {"progress": 1, "minutes": 1, "todos": 1, "lookup": 1}),
    (_YES_OR_NO, {"progress": 1}),
    (_HOW, {"progress": 1}),
    (_WHAT, {"minutes": 1, "todos": 0.5, "lookup": 0.5}),
    (_GIVE, {"minutes": 1, "todos": 1, "lookup": 1.5}),
    (_TALK, {"minutes": 2}),
    (_CHAT, {"minutes": 1.5}),
    (_PERIOD, {"minutes": 1, "todos": 0.5}),
    (_GIST, {"minutes": 2.5}),
    (_MISSED, {"minutes": 1.5}),
    (_PERSON, {"todos": 1}),
    (_OWING, {"todos": 2}),
    (_WORK, {"todos": 2}),
    (_CHANGE, {"progress": 2.5}),
    (_MATTER, {"progress": 2}),
    (_THING, {"lookup": 3}),
    (_BARE, {"lookup": 1}),
    (_SOURCE, {"lookup": 1}),
    (_CHOICE, {"lookup": 1}),
)
"""Each class counts once, however many of its words occur."""

OVERRULING = 5
"""The score with which another route takes a request from the broad words of a lookup, such as 谁, 几 and 多少."""
