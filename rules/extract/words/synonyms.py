"""Different words for one thing, so that a question or a report can be told from its paraphrase."""

from rules.extract.words import any_of, listed

_GROUPS = """
价格 价钱 价位 单价 售价 定价 价目 多少钱
美元 美金
图片 照片 原图
费用 花费 开销 花的钱
电梯 货梯
垃圾 废料
材料 资料 单据 证件
链接 网址 入口 url link
电话 手机号 号码 联系方式
账号 帐号 账户 帐户
密码 口令
发票 开票 专票 普票
快递 物流 运单
补贴 补助 津贴
工资 薪资 薪水 工钱 人工费
提成 佣金
续费 续约 续签
合同 合约
图纸 施工图
模板 模版 范本
预约 预订 预定
培训 进修
放假 假期
仓库 库房
员工 职工 教职工
盖章 签章 用印 公章
退货 退换
发货 出货
缺陷 bug
回归 regression
复盘 postmortem
缓存 cache
文档 doc
幻灯片 ppt slides
截止 deadline ddl
无线 wifi
停车 车位
"""
CANONICAL = {word: group.split()[0] for group in _GROUPS.strip().splitlines() for word in group.split()}
SYNONYM = any_of(" ".join(f"(?<![a-z]){word}(?![a-z])" if word.isascii() else word for word in CANONICAL))

EVERYDAY = listed("""
价格 费用 材料 链接 电话 账号 合同 订单 项目 方案 系统 测试 文件 文档 报告 数据 会议 活动 申请 流程 审批 地址 产品 门店
仓库 页面 版本 表格 名单 通知 安排 标准 要求 后台 平台 设备 员工 学生 家长 甲方 厂家 供应 应商 这周 今年 去年 几个
""")
"""So common at work that two questions which share only one of them are not alike."""

WANTED = {
    "time": any_of(
        "什么时候 啥时候 几时 何时 哪天 哪一天 几号 几点 多久 周几 星期几 什么时间 多长时间 多少天 啥子时候 好久"
    ),
    "amount": any_of("多少(?![了天]) 几个点 几折 多大 (?<!哪)几[个件台天人张]"),
    "status": any_of("(?<!消息)(?<!结论)了[吗没么] 多少了 到哪了 怎么样了 到没 好没 完没"),
    "reason": any_of("为什么 为啥 为何 [咋么]还 怎么[全都又会]"),
    "person": any_of("谁(?!有|给|再|发|知) 哪位"),
    "way": any_of("""
        在哪 往哪 哪点 哪几?[个版]版? 哪里 哪儿 去哪 从哪 走哪 哪家 怎么(?![样还全都又会]) 如何 咋(?![样还]) 入口 链接
        地址 流程 手续 谁有
    """),
}
"""What a question asks for. Two questions that want different things are never the same."""
