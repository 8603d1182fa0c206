from hypothesis import given
from hypothesis import strategies as st

from rules.passages.blocks import Block, row
from rules.passages.split import LONGEST, split


def sections(*lines):
    return [(passage.section, passage.text) for passage in split([Block(line) for line in lines])]


def test_a_list_stays_under_its_heading():
    assert sections("入职指南", "一、材料", "1. 身份证", "2. 学历证书", "二、时间", "9点报到。") == [
        ("一、材料", "1. 身份证\n2. 学历证书"),
        ("二、时间", "9点报到。"),
    ]


def test_a_question_heads_its_answer():
    assert sections("常见问题", "问：忘了密码怎么办？", "答：在登录页重置。", "问：能用几台电脑？", "答：两台。") == [
        ("问： 忘了密码怎么办？", "答：在登录页重置。"),
        ("问： 能用几台电脑？", "答：两台。"),
    ]


def test_a_line_that_begins_with_a_quantity_is_no_heading():
    assert sections("须知", "一、补贴", "1.5倍计发", "30 天内申请。") == [("一、补贴", "1.5倍计发\n30 天内申请。")]


def test_a_table_that_runs_on_to_the_next_page_keeps_its_headers():
    rows = [(("岗位", "补贴"), 1, True), (("司机", "300元"), 1, False), (("门卫", "面议"), 2, True)]
    passages = split([row(cells, opens=opens, page=page) for cells, page, opens in rows])
    assert [(passage.page, passage.text) for passage in passages] == [
        (1, "岗位：司机；补贴：300元"),
        (2, "岗位：门卫；补贴：面议"),
    ]


def test_lines_above_a_table_and_a_header_of_two_rows_do_not_shift_its_headers():
    rows = [
        ("编制：行政部", "版本：二"),
        ("岗位", "补贴", "", ""),
        ("名称", "餐费", "话费", "车费"),
        ("司机", "20", "50", "0"),
    ]
    assert split([row(cells, opens=False) for cells in rows])[-1].text == (
        "岗位 名称：司机；补贴 餐费：20；补贴 话费：50；补贴 车费：0"
    )


def test_a_table_of_one_row_is_not_lost_as_a_header():
    assert split([Block("值班安排如下。"), row(("联系人", "行政前台"), opens=True)])[-1].text == "联系人；行政前台"


@given(st.lists(st.sampled_from(["很长的句子" * 50, "短句", "。", "；", "，"]), min_size=1, max_size=12))
def test_a_paragraph_is_cut_short_enough_and_loses_nothing(pieces):
    passages = split([Block("".join(pieces))])
    assert "".join(passage.text for passage in passages).replace("\n", "") == "".join(pieces)
    assert max(len(passage.text) for passage in passages) <= LONGEST
