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
