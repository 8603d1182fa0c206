"""The words of requests, in plain form. White space separates entries, and an entry may be a small pattern."""

import re

from rules.extract.words import any_of

FILLER = any_of("""
(?<![预锁认审核指制规约签选设鉴评固绑])定(?=了|没|在|哪|的) 请问 问一?[下哈] 想问 想知道
[卡定]?[在于至]?何[处地人日故种] 卡在 尚[未有]? 与否 若干 是何 有何 举行 召开 [成得]点样?(?=$|[?啊呀]) 一个月 哪疙瘩
[收到交备][齐全] 起草一[条个份] 而家 依家 [去到]{0,2}边[度个]?$ 边[度个] 点解 系(?=咩|乜|唔|几|边) 唔系 多少[位名]
由(?=谁|哪) 麻烦 帮[我忙] 替我 给我 告诉我 跟我[说讲]说? 谢谢 管家 小助手 机器人 那啥 那个 这个 那些 这些 那边 这边 那件
这件 那份 这份 那张 那批 这批 那笔 那条 那段 这段 那块 这块 那位 那事儿? 这事儿? 的事[情儿]? 事情 事儿 东西 咱们? 我们
你们 他们 她们 大家 群里面? 群聊 群内 有人 有没有人? 谁有 是不是 是否 能不能 可不可以 要不要 行不行 好不好 可以 需要
应该 必须 知道 记得 晓得 到底 究竟 现在 目前 如今 当前 眼下 最后 最终 后来 最新 最近 之前 以前 此前 上次 上回 前面 刚才
刚刚 已经 还有 还是 还在 一共 总共 大概 大约 一般 具体 然后 所以 就是 其实 一直 以后 以及 或者 关于 有关 相关 方面 来着
来的 一下 一哈 一份 一个 一些 一点 一遍 一句 一声 什么时[候间] 啥子?时[候间] 何时 几时 多久 多长时间 好久 哪一?天 几月
几号 几点钟? 周几 星期几 礼拜几 多少 几多 好多 几[个件项条位次天] 为什么 为啥子? 为何 什么 啥子 神马 怎么样 怎么 怎样
咋样 咋个 啷个 如何 点样 哪里 哪儿 哪个 哪些 哪位 哪家 哪一?[种版款间] 哪点儿? 哪边 哪一?步 一[片张件台单套箱吨米次]
情况 状况 状态 [进近]度 进展 进程 阶段 程度 环节 结果 消息 动静 着落 眉目 下文 有戏 说法 怎么说 回事 搞定 搞掂 完成 解决
落实 推进 处理 进行 准备 敲定 确定 说好 定好 定下来 下来 出来 起来 过来 差不多 没有 没得 木有 闭环 收尾 负责人? 跟进
安排 来得及 赶不赶得上 赶得上 [找查看搜翻发给甩贴说讲列]我?一?[下哈](?![单午周个月班架线载]) [发给甩贴]给?我
[弄搞做整办写]得 那[单票箱家台套] 看看 查查 找找 说说 讲讲 查询 搜索 找到 [说提讲]过 提到 说的 讲的 名字 名称 叫做
叫(?=啥|什么)
(?<![a-z])(?:status|updates?|progress|any|eta|ok|done|ready|pls|please|the|is|what|when|who|where|how)(?![a-z])
""")
"""Words that frame a question and say nothing of its subject."""

PARTICLES = any_of(
    "[的了吗嘛么呢吧啊呀哦喃啦哈呗咯嘞啥谁咋哪我你他她它俺咗嘅冇啲咩乜㗎喎佢哋唔仲] (?<![申邀聘])请(?![假款柬])"
)

ENDINGS = frozenset("子儿人到好完过着没不在")
"""After one of these, a character is a word by itself: 毯子, 招到."""

GRAMMAR = "那这是在把被跟和与就都还也又再没按要给喊个有"
"""Characters that are left off the ends of a phrase when it is shown."""

LIGHT = frozenset(
    "是在有和与跟或及就都还也又再才把被给让叫喊对向从到得着过要能会想该这那个些没不未去来"
    "上下里中做弄搞整干办好完说讲问看找用拿放搁先最很太一儿子几多为于以所事人们出回定按第"
)
"""Characters that count for nothing alone, though they may be half of a word that does."""

DRAFT_FILLER = any_of(r"""
[写拟编想来整][一两几三]?[个段句份篇条封首行则]话? 介绍 起草 draft 草拟 润色 改写 翻译?[成为] ^翻译 生成
[一两几那这][段句行]话? 的话
(?:[客正礼委简口][气式貌婉短语洁单]|搞笑|幽默|活泼|轻松|严肃|温和|亲切|热情|诚恳|专业|通俗|强硬|[短长])一?[点些] 语气
语气 口吻 \w\w一?[点些](?=的) 照着 讲(?![座课师义解]) [带写加附][上明] [讲说写交][清明][楚白]? 包括 包含 注明 强调 引用
说明 解释 告诉 告知 提醒 邀请函? 感谢信? 道歉信? 催促 通知 公告 告示 文案 话术 邮件 短信 微信 微博 朋友圈 推文 群发 预告
须知 提示 温馨 口播 广告词 宣传语 讯息 信息 回复 喜报 [英中日韩][文语]版? 原[句话文] 发给 发到 根据 按照 内容
新?规[矩定则] 形式 注意事项 要点
[给向跟对](?:全体|所有|各位?|新)?(?:客户|客人|顾客|老板|领导|同事|员工|家长|业主|会员|居民|患者|新人|学员|用户|供应商)们?
客户 客人 老板 领导 觉得 认为 建议 分析 评价 最大 日子 同事 各位 时间 地点 日期
""")
"""Words that say what to write, and how."""

DIGEST_FILLER = any_of("""
纪要 群报 日报 周报 简报 摘要 总结 小结 汇总 概括 概要 归纳 提炼 要点 重点 梳理 整理成? 捋一?捋? 理一[下理] 回顾
复盘一?下 recap summary 会议记录 聊天 记录 讨论 话题 内容 意见 前因后果 来龙去脉 前前后后 经过 始末 精简版 简单 简要
重要 主要 大意 那么多 半天 发生 错过 期间 这几天 这两天 这阵子? 这段时间 近期 补补?课 爬楼 省流 全部 所有 今日 会议 结论
决定 聊 吵 争 按
""")
"""Words that ask for minutes."""

LIST_FILLER = any_of(r"""
待办 代办 to\s?-?dos? action items? tasks? list 任务 事项 工作 活[儿路]? 清单 列表 手[上头里] 名下 头上 身上
[逾过超延拖到]期 overdue 超时 认领 截止 时间 期限 全部 所有 整个 全组 剩下? 遗留 汇总 整理 总结 [欠压挂拖]着
[待未列欠交忙派领]
""")
"""Words that ask for a list of todos."""

ATTRIBUTE = any_of("""
电话 手机号?码? 号码 联系方式 联系人 对接人 微信号? 邮箱 链接 网址 地址 入口 地点 位置 地方 时间 日期 期限 截止 有效期
到期 最[晚迟早快] deadline ddl 价[格钱位]? 单价 总价 金额 费用 钱 比例 数量 尺寸 规格 型号 单号 编号 [提取验证]{1,2}码
密码 原因 理由 要求 标准 剩[下余]? 其[余他] 问题 项目 单子 租金 成本 总额 交期 其中 每[个件套台人天月年份次斤吨]
一个?[月年天人份件套台箱]
""")
"""What is asked of a subject, as opposed to the subject."""

ACTS = any_of("""
打回 驳回 退回 拒绝? 取消 推迟 延期 改 签 交 发 写 搭 买 卖 订 付 寄 送 修 批 审 接 管 盯 提 开 花 谈 扣 收 算 查 装
""")
"""What is done to a subject. A question with no other words leans on the one before."""

AFTER_VERB = any_of(r"\w(?=[了完好得到没过着出上下的不成齐给在啥哪多几吗呢]|$)")
"""A single character is taken for a verb only before one of these. Elsewhere it is likelier half of a noun."""

KIND_ASKED = any_of(r"(?<=多少|好多|几多|哪[家个位]|什么)\w(?![^\W啊呀呢来了的])")
"""One character that ends a question and names the kind of answer: 多少箱, 哪家店."""

EVENTS = any_of("到[货账店港位岗] 上班 报到 开[始工业] 结束 出发 生效 截止 回来 交[货稿] 完工 送到")
ASKING = any_of("谁 哪[个位天里儿]? 什么时[候间] 啥时[候间] 何时 几[号点时天] 多久 多少 好[多久] 怎么 咋 为[什啥]么?")

LEANING = any_of("^那(?![个些啥张份批笔件条段本家台位次天]) ^(?:然后|所以|还有|另外|再|具体) ^[他她它] 呢[?]?$")
"""Marks a question that goes on from the one before."""

SUBJECT_MARK = any_of(
    "关于 有关 相关 围绕 [这那][件个]?事 的事 "
    "[这那]个?(?:话题|问题) [这那][段块] 前因后果 来龙去脉 前前后后 始末 的经过"
)
"""Marks minutes of one subject."""

TROUBLE = any_of("风险 隐患 卡点 分歧 争议 冲突 对不上 没对齐 不一致 矛盾")

# What a question wants, in order of precedence; then what a message that gives it looks like.
_COUNT = "[一二两三四五六七八九十百千万半]"
_FIGURE = r"(?<![\d.:/_a-z第-])(?!\d{10})\d[\d.,]{0,15}+(?![:/])"
WANTS = {
    "phone": any_of("电话(?!会) 热线 座机 手机号 联系方式 怎么联系"),
    "email": any_of("邮箱 e-?mail"),
    "link": any_of("链接 网址 url link 网盘地址 下载地址"),
    "time": any_of("""
        时候 何[时日] 几时 哪一?天 几号(?![楼门会厅仓库线柜]) 几点 几月 多久 多长时间 周几 星期几 礼拜几 好久 什么时间
        deadline ddl [带写明醒].{0,10}(?:时间|日期|期限) (?:时间|日期|期限|交期)(?:是|呢|$)
    """),
    "code": any_of("^(?!.*多少个).*(?:[单编型账帐批工证卡牌议本柜箱税a-z]号|[取证请密]码)"),
    "money": any_of(
        "(?:多少|好多|几多)[钱元块万] 几[块万] "
        "什么价 啥价 (?:价[格钱位]?|[金总]额|费用?|预算|budget|[租押定订佣奖]金|[房场月]租|成本|工资|[卖花付罚报赔]了?)"
        ".{0,6}(?:多少|几多|好多|呢)"
    ),
    "amount": any_of("""
        多少(?!了) 几多 好多 几[个折件台天人张位次家份箱套成吨米楼层桌只片间条本册瓶包斤克页辆场单度] 多[大高宽长重厚远]
        (?:尺寸|数量|比例)
    """),
    "name": any_of("叫(?:啥|什么) 姓(?:啥|什么) 名字"),
    "person": any_of("谁(?!有) 哪位 何人 边个 哪个(?:人|在|负责|[来去]?[管做弄搞跟])"),
    "reason": any_of("为(?:什么|啥|何) 原因 理由 点解"),
    "place": any_of("哪(?![些天步一版款种位]|(?<=到哪)了) 地[点址方] 位置 何[处地]"),
}
GIVES = {
    "phone": any_of(r"""
        \d{7} \d{4}[-\s]\d{4} \d{3,4}[-\s]\d{3,4}[-\s]?\d{3} 分机.?\d{3} (?:电话|打|拨|短号|内线).?\d{3}
    """),
    "email": any_of(r"[a-z\d]@[a-z\d]"),
    "link": any_of(r"https?:// www\. \.(?:com|cn|net|org|io)"),
    "time": any_of(rf"""
        (?:(?<!\d\d)\d\s?|{_COUNT})个?(?:[号日点天周月年]|小时|工作日|分钟) \d{{3}}天 \d[:/.-]\d
        (?:周|星期|礼拜)[一二三四五六日天末内] [今明后昨][天早晚年] [这本下上]个?[周月] [月年][底初中内] [上中下]午
        [早晚]上 [上下]班前 节[前后] eod
    """),
    "code": any_of(r"\d{5} \d{3}(?![\d.]{0,4}[元块万个件台张人公米吨箱套年]) [a-z]-?\d \d[a-z] 码.?[a-z0-9]{3}"),
    "money": any_of(rf"""
        {_FIGURE}(?![号日月点楼天年个张位版条次人套件份家周片箱台吨米层间名位秒只支册桌例笔%]) {_COUNT}[元块万千百毛]
        免费
    """),
    "amount": any_of(rf"""
        {_FIGURE}(?![日月]|号[^楼厅库线门]) 十[一二三四五六七八九]
        (?!一个){_COUNT}[十百千万个折件台天人张位次家份箱套成吨米间元块点丝公号楼层]
    """),
    "name": any_of(
        r"叫 姓 《 “ 名[字称] (?<=..)[老小阿].[,\s] (?<=\S{3})(?:总|经理|老师|主任|师傅|先生|女士|律师|医生)"
    ),
    "reason": any_of("因为 原因 理由 由于 导致 所以 说是 是.{1,20}的 问题 嫌 太 没 不"),
    "place": any_of("[在到去放搁存] [楼层室厅区柜库房店馆厂路街港棚仓台口] 网盘 http 目录"),
}
NAMES_WANT = {
    "phone": any_of("电话 热线 手机号?码? 号码 联系方式 联系人? 对接人"),
    "email": any_of("邮箱 e?-?mail 地址 联系人 对接人"),
    "link": any_of("链接 网址 地址 url link 网盘"),
    "time": any_of("时间 日期 期限 截止 最[晚迟] deadline ddl"),
    "money": any_of("价[格钱位]? 金额 钱"),
    "amount": any_of("数量 尺寸"),
    "code": any_of("[单编]?号"),
    "reason": any_of("原因 理由"),
    "place": any_of("地[点方] 位置"),
}
"""Words for the thing wanted, which the message that gives it need not repeat."""

UNIT = re.compile(r"(?:几多?|多少|好多)个?(?![钱号时久了来啊呀呢吗])([\u3400-\u9fff])")

PLEADING = any_of("同问 求[个一助] 再[发来甩]一?[个下遍我] [发甩给]我一?下 有人知道 找不到 翻不到")
DECIDED = any_of("[咋么何]定 定了 定的 定[哪在谁啥] 敲定 决定 结论 拍板 最[后终] 到底")
"""Asks what was decided."""
