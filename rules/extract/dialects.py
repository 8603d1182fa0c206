"""Puts the commonest function words of Cantonese and of the southwest and northeast into standard Chinese.

The result is only for matching cues. It is never shown.
"""

from rules.extract.words import any_of

_PAIRS = """
唔使=不用 唔好=不要 唔得=不行 唔系=不是 唔=不 咁就=那就 咁=这样 冇=没 咗=了 喇=了 嘅=的 俾=给 佢哋=他们 佢=他
我哋=我们 就系=就是 都系=还是 搵=找 一齐=一起 先可以=才可以 先至=才 几多=多少 边个=谁 边度=哪里 点解=为什么
点样=怎么样 乜嘢=什么 几时=什么时候 而家=现在 仲=还 睇=看
啥子=什么 好多钱=多少钱 不得行=不行 没得=没有 咋个=怎么 哪点=哪里 哪旮瘩=哪里 不好使=不行 今儿=今天
"""
_STANDARD = dict(pair.split("=") for pair in _PAIRS.split())
_DIALECT = any_of(" ".join(_STANDARD))


def standard(text: str) -> str:
    return _DIALECT.sub(lambda found: _STANDARD[found.group()], text)
