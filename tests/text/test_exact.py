import gzip
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmt import DocmtError, Translator
from docmt.cli.main import main
from docmt.corpus.cleaning import Cleaning
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.corpus.store import TokenStore
from docmt.text.exact import MARKER, ExactTokenizer, ExactWordTokenizer
from docmt.text.moses_bpe import load_text_model
from docmt.text.oov import OovCount
from docmt.text.symbols import SPECIAL_COUNT
from docmt.training.job import Inputs
from tests.tiny_task import learning_run, train_toy

SEEN = ["The US bought us a lamp, at 10:30.", "l'eau  <0x41> ▁a @@ [EOS]\tà", "วันนี้อากาศดี", "今日は晴れです。"] * 3
MARKERS = st.sampled_from(["<0x41>", "▁", "@@", "[EOS]", "</w>", "  ", " ", "\t", "\u00a0", "\u200b", "The", "lamp"])
JOINERS = st.text("aAßǅıİ' -(\"„’", max_size=8)
lines = st.lists(st.text(max_size=8) | MARKERS | JOINERS, max_size=8).map("".join)


def learn(sentences, merges=60):
    counts = {}
    for word in (word for sentence in sentences for word in ExactWordTokenizer("en").tokenize(sentence)):
        counts[word] = counts.get(word, 0) + 1
    return ExactTokenizer.learn("en", counts, merges)


@pytest.fixture(scope="module")
def text():
    return learn(SEEN)


@settings(max_examples=500)
@given(lines)
def test_any_line_comes_back_through_ids_and_through_the_names_of_its_pieces(text, line):
    ids = text.encode(line)
    assert text.decode(ids) == unicodedata.normalize("NFC", line).strip()
    assert min(ids, default=SPECIAL_COUNT) >= SPECIAL_COUNT
    names = text.pieces(range(len(text)))
    assert [names.index(piece) for piece in " ".join(text.pieces(ids)).split()] == ids


def test_every_shared_case_and_test_set_comes_back(text, shared):
    files = [path.read_bytes() for path in shared.glob("cases/text/*.txt")]
    files += [gzip.decompress(path.read_bytes()) for path in shared.glob("corpora/*/test.*.gz")]
    found = [unicodedata.normalize("NFC", line).strip() for file in files for line in file.decode().split("\n")]
    assert len(found) > 20_000
    assert [line for line in found if text.decode(text.encode(line)) != line] == []


def test_frequent_words_are_one_piece_and_learning_repeats(text):
    assert learn(SEEN, 200).pieces(learn(SEEN, 200).encode("A lamp")) == ["▁a", "▁lamp"]
    assert learn(SEEN[::-1]).digest == text.digest


@pytest.mark.parametrize("line", ["Lamp", "- Lamp", "l'lamp", "desk-lamp", "a (lamp", '"Lamp', 'the "desk" lamp'])
def test_a_word_has_the_same_piece_first_in_a_line_and_after_a_sign_that_joins_it(line):
    text = learn(SEEN, 200)
    assert text.pieces(text.encode(line))[-1] == "▁lamp"


def test_a_saved_model_is_the_same_and_a_changed_one_is_refused(text, tmp_path):
    text.save(tmp_path / "text")
    assert load_text_model(tmp_path / "text").encode(SEEN[1]) == text.encode(SEEN[1])
    path = tmp_path / "text" / MARKER
    path.write_text(path.read_text(encoding="utf-8").replace('"U"', '"Q"'), encoding="utf-8")
    with pytest.raises(DocmtError, match="damaged"):
        load_text_model(tmp_path / "text")


def test_pieces_is_a_filter_there_and_back(text, tmp_path, capsys):
    text.save(tmp_path / "model/target-text")
    original = "The lamp: ▁ ünseen 😀  twice\n\nl'eau <0x41>\n"
    (tmp_path / "in").write_text(original, encoding="utf-8")
    assert main(["pieces", str(tmp_path / "model"), str(tmp_path / "in"), "--side=target"]) == 0
    (tmp_path / "pieces").write_text(capsys.readouterr().out, encoding="utf-8")
    assert main(["pieces", str(tmp_path / "model"), str(tmp_path / "pieces"), "--side=target", "--undo"]) == 0
    assert capsys.readouterr().out == original
    assert main(["pieces", str(tmp_path / "model"), str(tmp_path / "in"), "--side=target", "--undo"]) == 1
    assert "in, line 1: 'The' is no piece" in capsys.readouterr().err


def test_a_sentence_without_spaces_is_not_taken_for_one_word():
    sides = {"th": "วันนี้ฉันจะไปซื้อของที่ตลาดกับแม่", "en": "Today I will go shopping at the market with my mother."}
    words = [
        ExactWordTokenizer(code).for_cleaning(ExactWordTokenizer(code).tokenize(raw)) for code, raw in sides.items()
    ]
    assert Cleaning(max_ratio=2).reason_to_drop(words) is None


@pytest.mark.parametrize(
    ("source", "target", "pairs"),
    [
        ("th", "ja", {"ฉันชอบแมว": "猫が好きです。", "เขากินข้าว": "彼はご飯を食べる。"}),
        ("lo", "km", {"ຂ້ອຍມັກແມວ": "ខ្ញុំចូលចិត្តឆ្មា។", "ລາວກິນເຂົ້າ": "គាត់ញ៉ាំបាយ។"}),
    ],
)
def test_languages_without_spaces_train_and_translate(source, target, pairs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_documents("corpus.jsonl", [Document(str(n), list(pairs), [list(pairs.values())]) for n in range(10)])
    steps = [
        ["shard", f"{{source: {source}, target: {target}, corpora: {{a: {{source: corpus.jsonl}}}}}}", "--output=raw"],
        ["tokenize", "raw", "--text=exact", "--output=words/0"],
    ]
    for side in ("source", "target"):
        options = ["words/0", f"--side={side}"]
        steps += [["learn", *options, "--merges=8", f"--output={side}"]]
        steps += [
            ["encode", *options, f"--text-model={side}", f"--output={split}/{side}"] for split in ("train", "dev")
        ]
    assert not any(main(["prepare", *step]) for step in steps)
    first = TokenStore.open(tmp_path / "train/source").sentence(0).tolist()
    assert first == load_text_model(tmp_path / "source").encode(next(iter(pairs)))
    model = train_toy(
        learning_run("transformer"), Inputs(tmp_path, tmp_path / "source", tmp_path / "target"), tmp_path / "model"
    )
    assert Translator.load(model).translate([list(pairs)], beam=1) == [list(pairs.values())]


@pytest.mark.parametrize(("line", "amount"), [("café", "1 character"), ("déjà", "2 characters")])
def test_lacking_characters_are_counted(line, amount, caplog):
    lacking = OovCount(lambda character: not character.isascii())
    lacking.count([line, "tea"])
    lacking.warn("The text", "")
    assert f"has {amount} that the model's vocabulary lacks, in 1 of 2 sentences" in caplog.text
