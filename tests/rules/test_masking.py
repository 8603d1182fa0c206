import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.masking import mask


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("11010519491231002X", "110***********002X"),
        ("身份证110105 19491231 0021发你", "身份证110*** ******** 0021发你"),
        ("110105 1949 1231 002x", "110*** **** **** 002x"),
        ("身份证1101 0519 4912 3100 2X", "身份证1101 **** **** **00 2X"),
        ("身份證１１０１０５１９４９１２３１００２Ｘ", "身份證１１０***********００２Ｘ"),
        ("身份证号110105491231002", "身份证号1101*******1002"),
        ("6222020200112233445", "6222***********3445"),
        ("打到6222 0202 0011 2233 445，谢谢", "打到6222 **** **** ***3 445，谢谢"),
        ("6222-0202-0011-2233 500元", "6222-****-****-2233 500元"),
        ("６２２２　０２０２　００１１　２２３３", "６２２２　****　****　２２３３"),
        ("1.6222020200112233", "1.6222********2233"),
        ("4111111111111111", "4111********1111"),
        ("对公账号：110912345610801", "对公账号：1109*******0801"),
        ("发票已开，6222020200112233", "发票已开，6222********2233"),
        ("6222020200112233 6222020200114455", "6222********2233 6222********4455"),
    ],
)
def test_id_and_card_numbers_are_hidden(text, expected):
    assert mask(text) == expected
    assert mask(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "订单号6222020200112233",
        "订单 202606031530221234",
        "202606031530221234",
        "快递SF1234567890123",
        "金额1234567.89元",
        "0.6222020200112233",
        "2026-06-03 10:20",
        "2023 2024 2025 2026",
        "卡点在202606031530这一批",
        "单号13812345678",
    ],
)
def test_order_numbers_amounts_and_dates_stay(text):
    assert mask(text, phones=True) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("电话13812345678", "电话138****5678"),
        ("+8613812345678", "+86138****5678"),
        ("138-1234-5678", "138-****-5678"),
        ("座机0571-87654321", "座机057*-****4321"),
    ],
)
def test_phones_are_hidden_only_on_request(text, expected):
    assert (mask(text), mask(text, phones=True)) == (text, expected)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["6222", "0202", "110105", "19491231", "138", "1", "x", " ", "-", "卡号", "单号"])))
def test_masking_twice_changes_nothing_more(pieces):
    masked = mask("".join(pieces), phones=True)
    assert len(masked) == len("".join(pieces))
    assert mask(masked, phones=True) == masked
