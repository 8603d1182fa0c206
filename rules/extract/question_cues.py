"""How people ask at work: what shows a question, what it wants, and the different words for what it is about."""

import re

from rules.extract.words import any_of, listed

ASKING = any_of(r"""
[用要印算走按选放发寄].{1,10}还是[要用有算走按]?[^不没得会先] 有没有 行不行 有没得 几[种档级次遍份] 能\w{1,3}几个
[a-z]几 好[多远](?:钱|$) 多少钱 有没有?人知 谁知道$ [装按扣收放要]几[个号] [能行让给收]\w{1,5}不(?=我|$) 是多少 多少来着
""")
"""Questions that have no question mark and no closing particle."""
NO_QUESTION = any_of(r"""
^不对 ^[^哪啥谁怎咋什几多?]{0,20}[了等着在][^哪啥谁怎咋什几多?]{2,8}呢$ (咋|怎么|啥|什么)\w{1,2}\1
(?:啥|什么)时候\w{1,3}了 谁(?:路过|救|懂) 图啥 糊弄 我什么时候\w过 不(?:知道|清楚|管|论) 无论 没[啥什]
""")
"""A question word that asks for nothing."""
BANTER = any_of(r"""
你\w{0,4}(?:不\w|吗)$ 我[不吗]$ 落在 [怎咋]么?这么 不是?\w{1,4}了吗 ^我(?:现在|到|说) (?<!找)谁(?:搁|在|拿|扔|放) 打边炉
有兴[趣致]
""")
"""A question to or about a person, or one that remarks on something."""
WITHOUT_PADDING = re.compile(
    r"(?:(?:弱弱地?|[请想再])?(?:问问?|咨询|请教)一?[下哈句次]子?,?|请[问示],?|话说,?|那啥,?|所以|对了,?){0,2}"
    r"(.{3,}?(?=来着|(?<=[啊呀哦喃呢])我)|.*)"
)
"""A question without the words that lead into it, and without a reason that is run on after it."""
OF_RULES = any_of("""
[饭餐车话房油]补 请教 补[贴助多] 津贴 报销 [给能怎么]报 工资 加班 算调休 [医社]保 提成 奖金 标准 规定 流程 手续 权限
账号 密码 口令 模板 哪[里儿]?[订领买申下提] 怎么算 算不算 哪个门
""")
"""The matter is one of the group's rules or resources, though its words may also be those of small talk."""
AGAIN = any_of("""
再问 再请教 又来 又有 还是没 问过 同问 到底 究竟 来着 有结论 有消息 有说法 有准 上[周次回]那个 没人[理回]
""")
"""The question may have been asked before."""

WANTED = {
    "time": any_of("""
        什么时候 啥时候 几时 何时 哪天 哪一天 几号 几点 多久 周几 星期几 礼拜几 什么时间 多长时间 多少[天年] 好久 几年
        几个月 (?<![这那前好哪过])几天
    """),
    "amount": any_of("""
        (?<![码号话令])(?<![码号话令]是)多少(?![了天年]) 几个点 几折 多[大高长远] (?<!哪)几[个件台人张种次本回份](?!月)
        [什啥]么?价 好多钱 [怎咋]么?(?:收费|卖)
    """),
    "status": any_of("(?<!消息)(?<!结论)了[吗没么] 多少了 到哪了 怎么样了 到没 好没 完没"),
    "reason": any_of("为什么 为啥 为何 [咋么]还 怎么[全都又会]"),
    "person": any_of("(?<!算)谁(?![有给再发知见出掏付的那在]) (?<!找)哪位"),
    "payer": any_of("谁[出掏付的] 算谁 谁承担 哪个[认出] 算[咱我]们?的 我们出 [给能]报 出不出 认不认 报不报"),
    "way": any_of("""
        在哪 往哪 哪点 上哪 哪几?[个版]版? 哪里 哪儿 去哪 从哪 走哪 [放寄堆]哪 哪家 怎么(?![样还全都又会算]) 如何
        咋(?![样还算]) 入口 链接 地址 流程 手续 谁[有见那] 找谁 找哪[位个] [码号话令]是?多少 哪个[电网]
    """),
}
"""What a question asks for. Two questions that want different things are never the same."""

_SUBJECTS = """
密码 口令 pin password 验证码
账号 帐号 账户 用户名 account
权限 授权 开通 license 版权 许可
链接 网址 入口 url link 二维码
快递费 邮费 运费 寄费 邮寄
路费 车票 高铁 机票 交通费 差旅 车费 打车 油费
住宿 酒店 宾馆 房费 hotel
饭补 餐补 餐费 伙食 吃饭 误餐 饭钱
补贴 补助 津贴
加班 夜班 通宵 值班
工资 工钱 薪资 薪水 人工费 发薪
提成 佣金 返点 分成 课时费
奖金 奖励 绩效 红包
押金 保证金 订金 定金
价格 价钱 定价 单价 报价 售价 价目 收费
折扣 优惠 打折 立减 满减
发票 开票 专票 普票 抬头 税号
报销 贴票 垫付
退货 退回 退的货 退件 退换
退款 退费 退钱
请假 休假 年假 调休 病假 事假
放假 假期 休息
社保 公积金 五险 医保
保险 投保 保单
合同 合约 协议
盖章 签章 用印 公章 电子章 电子签
续费 续约 续签 续期 再续
证书 资质 执照 认证 资格 证明
报告 报表
模板 模版 范本 样表
表格 申请表 审批表 登记表 那张表
图纸 施工图 蓝图
照片 图片 原图 素材
安装包 测试包 build apk
无线 wifi 网络 上网
电话 手机号 号码 联系方式
停车 车位 车库
钥匙 门禁 门卡 开门
电梯 货梯 客梯
垃圾 废料 废品 废物 渣土
包装 打包
纸箱 箱子 盒子 外箱 装箱
标签 吊牌 挂牌 贴纸 唛头
工服 工装 制服 工作服
仓库 库房
进场 入场 进去 进门 放行
到货 到仓 补货 回厂
发货 出货 寄出
保修 质保 保质 售后
培训 进修 学习
体检 查体
预约 预订 预定
审批 签字 签批 批准
翻译 译者 译文
语言 英文 中文 语种
宠物 小狗 小猫 带狗 带猫
孩子 儿童 小孩 未成年 小朋友
外地 外县 外省 出县 异地 出差
防火 阻燃
温度 多少度 几度
期限 有效期 过期 到期
工时 timesheet 考勤 打卡
下线 关机 停用 停掉
日活 dau
死机 当机 宕机 卡死 蓝屏
费用 fee 经费
注册 报名 registration
会议 开会 conference
汇率 美金 美元
孕妇 怀孕 孕期
试用期 转正
手续费 违约金 交钱
收据 票据
转让 转给 过户 转赠
冻结 暂停 停卡
家属 家人 亲属
委托书 授权书
时区 utc 北京时间
上限 限额 封顶 额度
规格 格式 尺寸
延期 延长 顺延 展期
登录 登陆 login
截止 deadline ddl
预算 budget
库存 存货 现货
起订 起批 起做 moq
交期 货期 工期
排班 班表 轮班
维修 报修 修理
宿舍 寝室
班车 通勤车 大巴
工牌 胸牌 胸卡 工作证
"""
SUBJECTS = {word: tuple(group.split()) for group in _SUBJECTS.strip().splitlines() for word in group.split()}
"""For each word, all those that a question on the same matter may use instead."""
SUBJECT = any_of(" ".join(f"(?<![a-z]){word}(?![a-z])" if word.isascii() else word for word in SUBJECTS))
_KINDS = """
年假 病假 事假 婚假 产假 陪产假 丧假 调休
高铁|火车|动车 机票|飞机 打车|出租|网约车 油费|加油|自驾 过路费
社保|五险 公积金 个税
专票|专用发票 普票|普通发票
货梯 客梯 扶梯
押金|保证金 订金|定金 尾款
工资|薪水 奖金|奖励 提成|佣金
饭补|餐补|餐费|伙食 住宿|房费|酒店 交通费|车补|路费 话补|话费
公章 合同章 财务章 法人章
中文 英文|英语 日文|日语 韩文|韩语
小狗|带狗 小猫|带猫
成人|大人 儿童|少儿|小孩|孩子|未成年 老人|老年 学生
正式工|正式员工|全职 实习生 临时工|兼职 外包|派遣
入职 离职 转正 退休
甲方 乙方
总部|总店|总公司 分部|分店|分公司
批发 零售
白班|早班 中班 夜班|晚班
上午|早上 中午 下午 晚上
工作日|平时 周末 节假日
去年 今年 明年
元旦 春节|过年 清明 五一|劳动节 端午 中秋 国庆
寒假 暑假
春季 夏季 秋季 冬季
月卡 季卡 年卡 次卡
安卓|android ios|苹果 鸿蒙|harmonyos
微信 支付宝 现金
空运 海运 陆运
北京 上海 广州 深圳 杭州 南京 成都 重庆 武汉 西安 天津 苏州 香港
"""
KINDS = tuple(re.compile("|".join(f"({kind})" for kind in row.split())) for row in _KINDS.strip().splitlines())
"""Things of which a question means one and not another, however alike the rest is. A bar joins words for one thing."""
_OPPOSITES = "大小 新老 新旧 前后 上下 进出 入出 内外 左右 高低 长短 冷热 正副 买卖 借还 收付 单双"
OPPOSITES = {
    char: "".join(pair.replace(char, "") for pair in _OPPOSITES.split() if char in pair)
    for char in _OPPOSITES.replace(" ", "")
}
INTERROGATIVE = any_of(
    r"[哪谁啥几咋吗] 什么 怎么 如何 多[少久长大] 好[多久] 是否 能否 还是 (?P<verb>\w)[不没](?P=verb)"
)
FRAME = any_of(r"""
请[问示教] 弱弱地? 再?问问?一?[下哈句次]子? 话说 有[人位个]\w{0,2}[问知]道? 需要 是否 能否 可以 到底 来着 现在 今年 这次
这个月 咱们 我们 他们 自己 那个 这个 什么 时候 怎么 多少 哪[里儿个天些] 有没有 行不行 是不是 还是 客[户人] 公司 知道
已经 一下 东西 问题
""")
"""Words of asking, which say nothing of the matter."""
SLIGHT = listed("""
一 上 下 人 大 小 子 个 天 新 老 用 做 能 要 算 走 到 开 出 发 放 问 找 看 说 想 里 的 时 年 月 多 好 几 点 前 后 号 儿
过 家 应 该 去
""")
"""Characters that any two questions may share."""
