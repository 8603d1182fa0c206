"""Function words of the dialects that people type, each with a standard word of the same length.

Text is read in the standard words and shown as it was typed, so every rule holds for the dialects too.
"""

import re

_PAIRS = """
唔该=麻烦 唔使=不用 唔好=不要 唔系=不是 得唔得=行不行 赶唔切=来不及 赶得切=来得及 唔=不 冇=没 咗=了 喇=啦 嘅=的 佢=他
哋=们 俾=给 畀=给 睇=看 嗰=那 啲=些 嚟=来 喺=在 咁=那 攞=拿 揾=找 搵=找 晒了=完了 搞掂=搞定 得闲=有空 落单=下单
边个=哪位 边度=哪里 点样=怎样 点解=为何 几多=多少 啱啱=刚刚 啱好=正好 返嚟=回来 返来=回来 呢个=这个 呢啲=这些 今个=这个
仲有=还有 仲差=还差 仲未=还没 仲要=还要 仲剩=还剩 剩低=剩下 知了=收到 㗎=的 好耐=很久 未掂=未完 完晒=完了
帮手=帮忙 执好=理好 得喇=好了 阵间=待会
得不得行=可不可以 莫得=没有 莫忘=别忘 啥子=什么 哪个来=哪位来 哪个帮=哪位帮 哪个去=哪位去 归一了=完成了 巴适=好的
木有=没有 中不中=行不行 不中=不行 恁=你 完事了=完成了 利索了=完成了 齐活=搞定 妥当了=完成了 拉倒吧=取消吧 甭=别
侬=你 阿拉=我们 勿要=不要 覅=别 好额=好的 伐=吗
"""
_STANDARD = dict(pair.split("=") for pair in _PAIRS.split())
_GUARDS = {
    "伐": "(?<![步砍采讨])伐(?![木])",
    "阿拉": "阿拉(?![伯斯善丁])",
    "点解": "(?<![0-9一两二三四五六七八九十重难节])点解",
    "点样": "(?<![0-9一两二三四五六七八九十])点样",
    "知了": "^知了$",
    "晒了": "(?<=[用做卖交])晒了",
}
"""These are also parts of standard words."""
_DIALECT = re.compile("|".join(_GUARDS.get(word, word) for word in sorted(_STANDARD, key=len, reverse=True)))


def standard(text: str) -> str:
    """Plain text in standard words, with every character where it was."""
    return _DIALECT.sub(lambda match: _STANDARD[match.group()], text)
