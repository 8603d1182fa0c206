"""Feeds every public text function long repetitions at two sizes, and names those that grow more than linearly.

python -m tests.benchmarks.growth [PART OF A NAME]
"""

import gc
import sys
import time
from contextlib import suppress

from tests.faults.texts import REFUSALS, text_functions

SIZES = (1500, 12_000)
MOST_GROWTH = 24
"""Eight times the text takes 8 times as long if the work is linear, and 64 times if it is quadratic."""
TOO_QUICK_TO_JUDGE = 0.004
UNITS = [
    *' \n1aA一十零@#.-:/*_`<[{("“（【\\，。？的了我',
    *["1 ", "1.", "1,", "1-", "1、", "a ", "a.", "a@", "a-", "a=", " \n", "- ", "> ", "@a ", "1万", "1号", "1点"],
    *["1月", "周五", "下下", "明天", "每周一", "第一条", "@马骁 ", "@群聊管家", "马骁、", "好的", "哈哈", "不是"],
    *["如果", "我来发", "密码", "key=", "http://", "13800", "完成1和", "提醒我", "可以说“", "基于 ", '{"a":'],
    *["<think>", "```", "「马骁：", "马骁 10:00\n", "2026-06-01 ", "甲方：", "百分之", "壹万", "[图片]"],
]
OPENINGS = ["记一下 ", "提醒我", "@马骁", "密码：", "http://", '{"a":"', "人民币"]
"""A pattern that is anchored to its first words only goes wrong after them."""
SHAPES = [("", unit) for unit in UNITS] + [(opening, unit) for opening in OPENINGS for unit in " 1a，\n"]


def repeated(shape, size):
    """The repetition, ended by something that makes a match fail at the last moment."""
    opening, unit = shape
    return opening + unit * (size // len(unit)) + "☃x"


def seconds(function, text):
    began = time.process_time()
    with suppress(*REFUSALS):
        function(text)
    return time.process_time() - began


def growth(function, shape):
    """The best of three tries, each on fresh text so that no cache answers."""
    best = None
    for attempt in range(3):
        large = seconds(function, repeated(shape, SIZES[1]) + "y" * attempt)
        if large < TOO_QUICK_TO_JUDGE:
            return None
        ratio = large / max(seconds(function, repeated(shape, SIZES[0]) + "y" * attempt), 1e-6)
        if ratio <= MOST_GROWTH:
            return None
        best = min(best or (ratio, large), (ratio, large))
    return best


def main():
    functions = {name: call for name, call in text_functions().items() if "".join(sys.argv[1:]) in name}
    gc.disable()
    faulty = 0
    for name, function in functions.items():
        print(name, file=sys.stderr)
        if found := [(*result, shape) for shape in SHAPES if (result := growth(function, shape))]:
            faulty += 1
            worst = ", ".join(f"{shape} {ratio:.0f}x {took:.2f} s" for ratio, took, shape in sorted(found)[-4:])
            print(f"{name}: {worst}", flush=True)
        gc.collect()
    print(f"{len(functions)} functions, {len(SHAPES)} repetitions of {SIZES} characters: {faulty} more than linear")
    sys.exit(bool(faulty))


if __name__ == "__main__":
    main()
