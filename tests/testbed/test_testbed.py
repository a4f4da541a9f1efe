import re
from collections import Counter, defaultdict

import pytest

from docmt.cli.main import main
from docmt.evaluation.suites.contrastive import judge
from docmt.evaluation.suites.readers import load_suite
from docmt.testbed import lexicon
from docmt.testbed.grammar import IT, YOU, Facts, Plan, SentenceRole, realise

SMALL = ["--documents", "600", "--mono-documents", "60"]
DISTANCES = {"pronoun": {-3, -2, -1}, "sense": {-4, -3, -2, -1, 1, 2, 3, 4}, "formality": {-3, -2, -1}}
GENDER = {thing.english: thing.gender for things in lexicon.THINGS for thing in things}
TOPIC = {word.english: topic for topic, words in enumerate(lexicon.TOPICS) for word in words}
AMBIGUOUS = {word.english for word in lexicon.SENSES[0]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("testbed")
    assert main(["testbed", "--output", str(folder), *SMALL]) == 0
    return folder


def documents(path):
    return [block.splitlines() for block in path.read_text(encoding="utf-8").split("\n\n")]


def words(*sentences):
    return set(re.findall(r"\w+", " ".join(sentences)))


def suite(folder, name):
    return load_suite(name, folder / f"{name}.jsonl", "en", "de")


def test_sentences_agree_in_gender_person_and_order():
    see, talk = lexicon.TRANSITIVE[0], lexicon.ABOUT[0]
    plans = [
        Plan(SentenceRole.NOUN, lexicon.ADVERBS[0], YOU, see, lexicon.ADJECTIVES[0], 0),
        Plan(SentenceRole.PRONOUN, lexicon.QUESTIONS[0], lexicon.NAMES[0], see, None, 0),
        Plan(SentenceRole.PRONOUN, lexicon.CONJUNCTIONS[1], IT, lexicon.BE, lexicon.ADJECTIVES[2], 0),
        Plan(SentenceRole.TOPIC, None, lexicon.NAMES[2], talk, None, 0),
        Plan(SentenceRole.SENSE, None, lexicon.PRONOUNS[0], see, lexicon.ADJECTIVES[3], 0),
        Plan(SentenceRole.NOUN, None, lexicon.PRONOUNS[1], see, None, 0),
    ]
    assert list(zip(*realise(plans, Facts(lexicon.THINGS[0][0], topic=1, formal=False)), strict=True)) == [
        ("Today you see an old table.", "Heute siehst du einen alten Tisch."),
        ("Why does Anna see it?", "Warum sieht Anna ihn?"),
        ("But it is small.", "Aber er ist klein."),
        ("Paul talks about machines.", "Paul redet über Maschinen."),
        ("I see the big cranes.", "Ich sehe die großen Kräne."),
        ("We see the table.", "Wir sehen den Tisch."),
    ]


def test_every_training_document_keeps_the_three_rules(folder):
    complete = 0
    for english, german in zip(documents(folder / "train.en"), documents(folder / "train.de"), strict=True):
        things, topics = words(*english) & set(GENDER), {TOPIC[word] for word in words(*english) & set(TOPIC)}
        assert len(things) <= 1 and len(topics) <= 1
        assert not {"du", "Sie"} <= words(*german)
        for index, (source, target) in enumerate(zip(english, german, strict=True)):
            assert 4 <= len(source.split()) <= 7
            if "it" in words(source):
                [thing] = things & words(*english[max(0, index - 3) : index])
                assert words(target) & [{"er", "ihn"}, {"sie"}, {"es"}][GENDER[thing]]
            for word in words(source) & AMBIGUOUS:
                [topic] = topics
                assert dict(lexicon.SENSES[topic])[word] in words(target)
        complete += bool(things and topics and sum("you" in words(line) for line in english) > 1)
    assert complete > 300


def test_lengths_run_from_one_sentence_to_over_thirty(folder):
    lengths = [len(document) for document in documents(folder / "train.en")]
    assert min(lengths) == 1 and max(lengths) > 30
    monolingual = [len(document) for document in documents(folder / "mono.en")]
    assert sum(length >= 15 for length in monolingual) > len(monolingual) / 2


def test_no_document_is_in_two_parts(folder):
    parts = [set(map(tuple, documents(folder / f"{name}.en"))) for name in ("train", "dev", "test", "mono")]
    parts += [{tuple(item.source) for item in suite(folder, name).items} for name in DISTANCES]
    assert len(set().union(*parts)) == sum(map(len, parts))


@pytest.mark.parametrize("name", DISTANCES)
def test_items_are_spread_evenly_over_the_distances(folder, name):
    items = suite(folder, name).items
    counts = Counter(item.distance for item in items)
    assert len(items) >= 300 and set(counts) == DISTANCES[name] and len(set(counts.values())) == 1
    assert max(len(item.source) for item in items) <= 30


@pytest.mark.parametrize("name", DISTANCES)
def test_without_its_cue_an_item_has_every_answer_once(folder, name):
    answers = defaultdict(list)
    for item in suite(folder, name).items:
        cue = item.index + item.distance
        source = [line for place, line in enumerate(item.source) if place != cue or name == "formality"]
        context = [line for place, line in enumerate(item.target_context) if place != cue]
        answers[tuple(source), tuple(context), tuple(item.candidates)].append(item.correct)
    for (_, _, candidates), correct in answers.items():
        assert correct == list(range(len(set(candidates))))


@pytest.mark.parametrize(("name", "chance"), [("pronoun", 100 / 3), ("sense", 50), ("formality", 50)])
def test_a_constant_scorer_gets_nothing_and_reading_the_cue_gets_all(folder, name, chance):
    def answer(item):
        cue = item.index + item.distance
        if item.cue_side == "target":
            return int("Sie" in words(item.target_context[cue]))
        table = GENDER if name == "pronoun" else TOPIC
        [word] = words(item.source[cue]) & set(table)
        return table[word]

    loaded = suite(folder, name)
    constant = judge(loaded, [[0.0] * len(item.candidates) for item in loaded.items])[0]
    assert (constant["accuracy"], constant["chance"]) == (0, pytest.approx(chance))
    scores = [[-abs(n - answer(item)) for n in range(len(item.candidates))] for item in loaded.items]
    assert judge(loaded, scores)[0]["accuracy"] == 100


def test_the_seed_alone_fixes_the_held_out_parts(folder, tmp_path):
    for seed, same in (("1", True), ("2", False)):
        main(
            [
                "testbed",
                "--output",
                str(tmp_path),
                "--seed",
                seed,
                "--documents",
                "5",
                "--mono-documents",
                "5",
            ]
        )
        for name in ("test.de", "dev.en", "sense.jsonl"):
            assert ((tmp_path / name).read_bytes() == (folder / name).read_bytes()) == same


def test_a_folder_of_other_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "README.txt").write_text("mine")
    assert main(["testbed", "--output", str(tmp_path)]) == 1
    assert "Choose another folder" in capsys.readouterr().err
    assert (tmp_path / "README.txt").read_text() == "mine"
