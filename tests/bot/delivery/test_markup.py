from hypothesis import given
from hypothesis import strategies as st

from bot.delivery.markup import Markup, defuse
from bot.delivery.post import Line, Post, Section

MARKUP = Markup(limit=400, mention="<@{}>".format)


def test_a_members_text_cannot_become_markup_or_a_mention():
    text = '# 标题\n<@all> [点我](http://a.example) **急** <font color="warning">`x`'
    assert defuse(text) == '＃ 标题 ＜@all＞ ［点我］(http://a.example) ＊＊急＊＊ ＜font color="warning"＞｀x｀'


def test_a_link_stays_as_it_was_written():
    assert defuse("见 https://docs.example/a_b~c#d?e=1 的a_b") == "见 https://docs.example/a_b~c#d?e=1 的a＿b"


def test_a_member_is_called_once_and_only_with_a_known_id():
    post = Post(
        None, [Section(None, [Line("一", calls=1), Line("二", calls=1), Line("三", calls=2), Line("四", calls=3)])]
    )
    assert MARKUP.parts(post, {1: "ma.xiao", 3: "x><@all"}) == ["一 <@ma.xiao>\n二\n三\n四 <@x@all>"]


def test_each_part_says_what_it_continues():
    post = Post("纪要", [Section("待办", [Line(f"· 第{number}件{'事' * 50}") for number in range(3)])])
    first, second = MARKUP.parts(post, {})
    assert first.startswith("**纪要（1/2）**\n**待办**\n· 第0件")
    assert second.startswith("**纪要（2/2）**\n**待办（续）**\n· 第2件")


@given(st.lists(st.lists(st.text("字a😀", min_size=1, max_size=300), max_size=6), min_size=1, max_size=4))
def test_parts_fit_the_limit_and_lose_no_character(sections):
    post = Post("纪要", [Section("小节", [Line(text, calls=1) for text in lines]) for lines in sections])
    parts = MARKUP.parts(post, {1: "id"})

    assert all(len(part.encode()) <= MARKUP.limit for part in parts)
    assert "".join(char for char in "".join(parts) if char in "字a😀") == "".join(map("".join, sections))
