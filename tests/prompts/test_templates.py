import pytest

from prompts.templates import TemplateError, load


def test_a_packaged_template_has_a_version_that_is_not_part_of_its_text(tmp_path):
    template = load("minutes")
    assert template.version.isdigit()
    assert "version" not in template.text
    assert "JSON" in template.text  # providers refuse JSON mode without the word
    assert load("minutes", tmp_path) == template


def test_an_edited_override_gets_another_version_by_itself(tmp_path):
    versions = set()
    for text in ("甲", "乙"):
        (tmp_path / "minutes.txt").write_text(f"version: 7\n{text}", "utf-8")
        template = load("minutes", tmp_path)
        assert (template.text, template.version[:2]) == (text, "7+")
        versions.add(template.version)
    assert len(versions) == 2


def test_an_override_saved_by_notepad_is_the_same_template(tmp_path):
    (tmp_path / "minutes.txt").write_bytes("version: 7\n甲\n乙\n".encode())
    clean = load("minutes", tmp_path)
    (tmp_path / "minutes.txt").write_bytes("\ufeffversion: 7\r\n甲\r\n乙\r\n".encode())
    assert load("minutes", tmp_path) == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [("正文".encode(), "first line"), (b"version: 1\n", "no text"), ("正文".encode("gbk"), "UTF-8")],
)
def test_an_unusable_override_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "minutes.txt").write_bytes(content)
    with pytest.raises(TemplateError, match=cause):
        load("minutes", tmp_path)


def test_a_mistyped_folder_is_not_passed_over(tmp_path):
    with pytest.raises(TemplateError, match="does not exist"):
        load("minutes", tmp_path / "typo")
