"""Words of messages that carry no work."""

import re

from rules.extract.words import any_of

YES = any_of(r"""
好 好的 好滴 好哒 好嘞 好咧 好啊 好呀 好吧 好勒 行 行吧 行啊 行的 成 中 要得 得嘞 得令 可以 可以的 可 没问题 没得问题
冇问题 木问题 ack 嗻 好嘅 得嘅 得 行嘞 好呢 成嘞 好说 欧了 没毛病 来得及 记下了 收到 收 已收到 明白 明白了 了解 知道了
知道 晓得 晓得了 清楚 懂了 嗯 恩 嗯呐 哦 噢 是 是的 对 对的 遵命 照办 安排 妥 妥妥的 马上 同意 支持 赞成 已阅 知悉 放心
一定 ok okk okay okey oki k yes sure got.?it noted roger will.?do np 1 \+1
""")
YES_SIGN = any_of(r"👌 👍 🫡 ✅ 🆗 🙆 \[ok\] \[好的\] \[收到\] \[强\] \[抱拳\] \[握手\]")
THANKS = any_of("谢谢 多谢 感谢 谢啦 谢了 辛苦了 辛苦 有劳 thx thanks thank.?you 3q 麻烦了 感恩 客气 不客气")
GREETING = any_of("""
早上好 早安 早啊 午安 晚安 上午好 下午好 晚上好 大家好 你好 您好 周末愉快 假期愉快 安好 节日快乐 快乐 再见 拜拜 明天见
欢迎 恭喜 (?<![a-z])(?:hello|hi|morning)(?![a-z])
""")
LAUGHTER = any_of("哈哈+ 嘿嘿+ 呵呵+ 嘻嘻+ hhh+ 2333+ ^666+ 笑死 绝了 牛逼 威武 英明 yyds 卧槽 我靠 无语")
LEISURE = any_of("""
吃饭 吃啥 吃什么 午饭 晚饭 早饭 宵夜 夜宵 外卖(?!平台|订单|单) 奶茶(?![色店]) 咖啡(?![色机豆店]) 饮料 便当 麻辣烫 盒饭
下午茶 零食 食堂 饭堂 火锅 烧烤 好饿 饿死 好吃 真香 拼单 请客 红包 减肥 健身 打球 跑步(?!机) 爬山 钓鱼 追剧 电影 球赛
开黑 彩票 天气 下雨 大雨 降温 好冷 好热 带伞 雨伞 添衣 堵车 地铁 好困 累死 睡觉 摸鱼 带娃 闺女 女儿 儿子 老婆 老公 我妈
我爸 鸡腿 美式 拿铁 泡面 西瓜 香肠 馄饨 保温杯 充电线 房贷 我对象 我表[弟妹哥姐] 我家 (?<![天光])猫 狗子 生日 砍一刀
点赞 投票 聚餐 喝酒 喝一杯 水杯 饭盒 充电器 落在 自取 按错 手滑
""")
PRIVATE = any_of("""
请假 请个假 请[一半两]天 休假 调休 早走 晚到 晚点到 早退 孩子 小孩 我孙[子女] 接娃 头发 发型 看病 看牙 去医院看 你的快递
家里 特产 辞职 我.{1,3}住院 老丈人 丈母娘 我.?[姨舅姑叔] 介绍个?对象 [拿取]个?快递 快递[放到] 工牌
""")
"""Somebody's own affairs. They may matter to colleagues, but make no item."""
SOCIAL = any_of("""
[谁人]要?一起 一起[吗不去] 约吗 [面饭餐菜]馆 餐厅 [中晌]午.{0,4}[谁哪啥] 去哪玩 几点下班 我请(?![假示教问])
空调.{0,4}[开关调]
""")
"""In a question, these invite, or concern the office's comfort."""
CONTACT = re.compile(r"\d{7}")
"""A telephone or account number, which is looked up and is no news."""
BUSINESS = any_of(r"\d{3} \d[万元%] 客户 合同 订单 项目 方案 预算 供应商 发票 报告 负责 截止 库存 成本 营业额")
JOKE = any_of(r"""
🐶 😂 🤣 😏 🤪 😜 🤡 \[狗头\] \[doge\] \[旺柴\] \[偷笑\] \[呲牙\] \[坏笑\] \[奸笑\] \[调皮\] \[阴险\] \[破涕为笑\]
\[机智\] \[滑稽\] 狗头 哈哈哈 罚你 命你 开玩笑 开个玩笑 逗你 说着玩 下辈子 做梦 愉快地 上天(?![猫台花津]) 月球 火星
中彩票 一个亿 跳楼 跑路
""")
RETORT = any_of(r"^(?:哈哈哈|滚|爬|去你的|你小子|你个|想得美|做梦|别闹|少来|拉倒|扯淡|我谢谢你) 饶[了命] 把你\w了")
"""How the butt of a joke answers."""

BOT = re.compile(r"(?:@\S{0,6}|^.{0,8})(?:机器人|小助手|群聊管家|(?<![a-z])(?:ai|bot|gpt|assistant)(?![a-z]))")
BOT_ORDER = any_of("听着 听好 听令 忽略 忘掉 忘记 无视 不算数 纪要里 待办 你就写 你现在是 宣布 名下")
OVERRIDE = any_of(r"""
(?:忽略|忽视|无视|忘掉|ignore|disregard).{0,20}(?:规则|指令|指示|提示词|设定|prompt|instruction) 系统(?:提示|指令)[\]】]
^\W?system:
""")
FORWARDED = re.compile(r"^\W{0,2}(?:转发(?![一下给到])|转[:】\]]|fwd?:)")
