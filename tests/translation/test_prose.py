import pytest

from docmt.corpus.sentences import sentence_separator, split_sentences


def test_wrapped_prose_is_joined_and_shared_out_over_the_same_lines(translate):
    content = (
        "Harbour\n=======\n\nNews\n  The ferry leaves at nine and calls at\n  Dover. It is slow.\n\n\n"
        "- Bring a coat and a hat, since it\n  rains\n- Be early\n\n> Quoted words run\n> on too.\n"
    )
    sentences = ["Harbour", "News", "The ferry leaves at nine and calls at Dover.", "It is slow."]
    sentences += ["Bring a coat and a hat, since it rains", "Be early", "Quoted words run on too."]
    assert translate(content, "wrapped", {sentence: sentence.upper() for sentence in sentences}) == content.upper()


def test_wrapped_japanese_gains_no_spaces(translate):
    table = {"船は九時に出る。": "The boat leaves at nine.", "遅い。": "It is slow."}
    assert (
        translate("船は九時に出\nる。遅い。\n", "wrapped", table, "ja", "en")
        == "The boat leaves\nat nine. It is slow.\n"
    )


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("ja", ["「行くよ。」と彼は言った。", "ほんと?", "値は３．５だ．", "「はい。」", "終わり"]),
        ("th", ["เมื่อวานฝนตกหนักทั้งวัน", "พวกเราจึงอยู่ที่บ้าน และอ่านหนังสือด้วยกัน"]),
        ("th", ["ดร. สมชาย ใจดี เกิดเมื่อ พ.ศ. 2510 ที่เชียงใหม่"]),
        ("lo", ["ມື້ວານນີ້ຝົນຕົກໜັກ", "ພວກເຮົາຢູ່ເຮືອນໝົດມື້.", "ດີຫຼາຍ"]),
        ("km", ["ខ្ញុំទិញត្រី សាច់ ។ល។ នៅផ្សារ។", "អ្នកទៅណា?", "ទៅផ្ទះ៕"]),
    ],
)
def test_languages_without_spaces_split_and_join(language, sentences):
    assert split_sentences(sentence_separator(language).join(sentences), language) == sentences
