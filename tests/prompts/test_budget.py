import pytest

from prompts.budget import estimate_tokens


# Counted with Qwen's tokenizer.
@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("12 周岚:@马骁 报价单周五前<6/5>发我，金额按46.8万写", 31),
        ("7 许静:新版的release notes已经放到 https://docs.example.com/v2 了🎉", 21),
        ("3 葉怡君:檢疫證正本到了，麻煩下週三以前把對帳單寄給客戶", 28),
    ],
)
def test_the_estimate_is_close_to_a_real_count(text, counted):
    assert 0.9 * counted <= estimate_tokens(text) <= 1.6 * counted
