import pytest

from rules.extract import is_acknowledgement, is_small_talk


@pytest.mark.parametrize("text", ["收到", "好的，谢谢李老师！", "ＯＫ", "@周岚 沒問題", "👌", "[OK]", "嗯嗯", "1"])
def test_a_bare_yes_is_an_acknowledgement_and_small_talk(text):
    assert is_acknowledgement(text)
    assert is_small_talk(text)


@pytest.mark.parametrize(
    "text", ["", "好的，周五给你", "不行", "可以吗？", "收到货了", "[图片]", "好 https://example.com/a"]
)
def test_anything_more_is_no_acknowledgement(text):
    assert not is_acknowledgement(text)


@pytest.mark.parametrize("text", ["早", "各位早上好[太阳]", "哈哈哈哈", "[动画表情]", "中午吃啥", "外面下雨了记得带伞"])
def test_greetings_laughter_and_lunch_are_small_talk(text):
    assert is_small_talk(text)


@pytest.mark.parametrize(
    "text",
    ["合同寄了", "[文件] 排班表.xlsx", "https://example.com/a", "下雨停工，客户那边我去说", "食堂的采购清单核对一下"],
)
def test_work_is_never_small_talk(text):
    assert not is_small_talk(text)
