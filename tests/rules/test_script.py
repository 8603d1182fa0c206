from rules.script import plain


def test_traditional_full_width_and_upper_case_become_plain():
    assert plain("請於下週五發給ＪＡＣＫ，OK？\u3000@張三\u2005Ok") == "请于下周五发给jack,ok? @张三 ok"


def test_every_character_stays_one_character_and_is_then_settled():
    text = "".join(map(chr, range(0x30000)))
    assert len(plain(text)) == len(text)
    assert plain(plain(text)) == plain(text)


def test_simplified_text_lines_and_emoji_stay():
    text = "著名的瞭望台。\n覆盖了解🙏"
    assert plain(text) == text
