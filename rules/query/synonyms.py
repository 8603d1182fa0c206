"""Words that colleagues use for one thing, a group a line, in plain form."""

from rules.extract.words import any_of

_LINES = """
价格 价钱 价位 单价 售价 定价 报价 金额 price quote
费用 花费 开销 成本 cost
预算 经费 budget
租金 房租 月租 rent
电话 手机 号码 联系方式
链接 网址 入口 url link
账号 帐号 账户 帐户 account
密码 口令 password
发票 开票 专票 invoice
快递 物流 运单
运费 邮费 快递费
补贴 补助 津贴
工资 薪资 薪水 工钱 人工费 薪酬 salary
提成 佣金 返点 commission
奖金 年终奖 bonus
罚款 罚金 扣款
赔偿 赔付 理赔 索赔 赔款
续费 续约 续签 续卡 续租 renewal
合同 合约 协议 contract
签约 签署 签订
欠款 尾款 尾数 余款 货款 回款 催款 欠费 欠的钱 应收
付款 打款 转账 汇款 支付 payment
到账 回款 入账
定金 订金 预付款 首付 deposit
押金 保证金
账单 对账单 结算单
订单 下单 order
退款 退费 退钱 refund
退货 退换 退款
折扣 打折 几折 优惠 discount
销售额 成交 gmv 销量 卖了 营业额 流水 业绩 营收
涨价 调价 提价
图片 照片 原图 相片 photo
图纸 图样 drawing
图标 icon
视频 片子 短片 录像 video
海报 poster
文案 copy
稿子 稿件 初稿 draft
模板 模版 范本 template
预约 预订 预定 booking
放假 假期 休假
排班 班表 值班表
排期 日程 档期 schedule timeline
仓库 库房 warehouse
库存 存货 stock inventory
盘点 盘库 盘货 清点
盖章 签章 用印 盖完章
发货 出货 寄出 发出 发运 shipment
到货 到场 送到 到齐 签收
交期 货期 交货
采购 购买 订购 进货
样品 样板 样件 样机 打样 寄样 sample
包装 packing
标签 贴纸 label
质检 验货 品检 qc inspection
检测 检验 化验 送检
认证 证书 certificate
执照 许可证 证照
授权 许可 版权 license
招人 招工 招聘 招到
入职 报到 到岗 来上班 onboard
离职 辞职
面试 interview
简历 cv resume
新人 新员工 新同事
员工 职工 职员
驳回 打回 退回 被拒 拒了 没过 拒绝 reject
过审 审核 提审 审批 拒了 驳回
评审 审查 review
批准 审批 approve
申请 申报 报批
检查 督查 巡查 抽查
整改 返工
验收 交付
投诉 客诉 差评 complaint
反馈 feedback
问卷 调查表 survey
苹果 ios
安卓 android
上线 发布 发版 release launch
部署 deploy
回滚 回退 rollback
迁移 搬迁 migration
升级 upgrade
备份 backup
扩容 增容 加机器
告警 报警 alert alarm
监控 摄像头 monitor
崩溃 闪退 crash
宕机 停机 挂了 outage
缺陷 bug 故障
修复 修好 维修 检修 抢修 fix
测试 test
接口 api
数据库 db database
服务器 server
看板 大屏 仪表盘 dashboard
报表 report
权限 permission access
登录 登陆 login
注册 signup
需求 prd requirement
设计 design
演示 demo
翻译 本地化 译稿 translation
投标 招标 开标 标书 竞标
复盘 postmortem retro
文档 doc 手册 说明书
方案 plan proposal
报告 report
月报 monthly
周报 weekly
幻灯片 ppt slides deck 课件
名单 list 清单 名册
表格 excel sheet
邮件 email mail
截止 deadline ddl 最晚 最迟 期限
有效期 到期 过期
无线 wifi 网络
停车 车位
博主 达人 kol 网红 主播
广告 投放 推广
活动 event campaign
促销 大促 promo
传单 单页 折页 宣传单 宣传册
招牌 门头 灯箱
横幅 条幅 banner
展位 摊位 booth
客户 甲方 客人 顾客 client customer
供应商 厂家 供货商 厂商 vendor supplier
工厂 厂里 factory
经销商 代理商 渠道商
业主 住户
患者 病人
学生 学员
案例 范例 case
赠品 礼品 送的 礼包 礼物 礼盒 伴手礼 gift
资料 材料
原料 物料 材料
配件 零件 备件
设备 机器 器械 仪器 器材
工服 工装 制服 工作服
场地 地点 会场 venue
会议 开会 meeting
聚餐 团建 饭局
培训 讲座 training
考试 考核 测验
酒店 宾馆 hotel
机票 航班 flight
大巴 包车 班车 客车
货车 卡车
签证 visa
保险 投保 保单 insurance
装修 翻新 改造
施工 开工 动工
安装 装好 装上 装完
清洗 清洁 保洁 打扫 清理
漏水 渗水 滴水 渗漏
停电 断电 跳闸
空调 冷气
冰柜 冰箱 冷柜
厕所 卫生间 洗手间
屋顶 楼顶 屋面 房顶
电梯 货梯
垃圾 废料
电脑 笔记本
尺寸 大小 规格 尺码 size
颜色 配色 色号 color
开卖 开售 首发
开业 开张 开店
丢失 丢了 不见 遗失
找到 找着 找回
"""
_GROUPS = [line.split() for line in _LINES.splitlines()]

SYNONYMS = {
    word: tuple(dict.fromkeys(other for alike in _GROUPS if word in alike for other in alike if other != word))
    for group in _GROUPS
    for word in group
}
HAS_SYNONYM = any_of(" ".join(f"(?<![a-z]){word}(?![a-z])" if word.isascii() else word for word in SYNONYMS))
