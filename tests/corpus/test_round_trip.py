"""Any documents that a format can hold come back the same, however the files were saved."""

import base64
import bz2
import gzip
import io
import json
import lzma
import tarfile
import tempfile
import unicodedata
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec
from docmt.errors import DocmtError

WORDS = [
    "a",
    "Schön",
    "été",
    "Ёж",
    "中文。",
    "&",
    "&amp;",
    "x<y",
    "<b>",
    'say"',
    "\\",
    "1",
    "End.",
    "😀",
    "{",
    "it's",
]
sentences = st.builds(
    lambda first, rest: " ".join([first, *rest]),
    st.sampled_from([word for word in WORDS if word != "{"]),
    st.lists(
        st.sampled_from(WORDS)
        | st.text(st.characters(categories=["Ll", "Lu"], max_codepoint=0x4FF), min_size=1, max_size=3),
        max_size=3,
    ),
)
corpora = st.lists(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4), min_size=1, max_size=4)
PACKERS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
}
habits = st.fixed_dictionaries(
    {
        "newline": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
        "form": st.sampled_from(["NFC", "NFD"]),
        "space": st.sampled_from([" ", "\u2028", "\u2029", "\x85", "\f"]),
        "trailing": st.sampled_from(["", "  "]),
        "blank": st.sampled_from([[""], ["", ""], [" \t"]]),
        "leading": st.integers(0, 2),
        "final": st.integers(0, 3),
        "packer": st.sampled_from(sorted(PACKERS)),
    }
)


def saved(lines, habit):
    lines = [part for line in lines for part in ([line] if line else habit["blank"])]
    lines = [""] * habit["leading"] + [line.replace(" ", habit["space"]) + habit["trailing"] for line in lines]
    text = habit["newline"].join(lines) + habit["newline"] * habit["final"]
    return PACKERS[habit["packer"]](unicodedata.normalize(habit["form"], text).encode(habit["encoding"]))


def store(root, files, container):
    """Write the files, and return what goes before their names."""
    if container == "zip":
        with zipfile.ZipFile(root / "my corpus.zip", "w") as archive:
            for name, data in files.items():
                archive.writestr(f"in/{name}", data)
        return "my corpus.zip::in/"
    if container == "tar":
        with tarfile.open(root / "corpus.tgz", "w:gz") as archive:
            for name, data in reversed(files.items()):
                entry = tarfile.TarInfo(f"./in/{name}")
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
        return "corpus.tgz::in/"
    for name, data in files.items():
        path = root / "my [corpus]" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return "my [corpus]/"


def framed(documents, before, each=str, after=()):
    return [
        line
        for number, document in enumerate(documents)
        for line in (*(tag.format(number) for tag in before), *map(each, document), *after)
    ]


def segment(sentence):
    return f'<seg id="1"> {escape(sentence)} </seg>'


def blank_line(documents):
    return framed(documents, [], after=[""])


def bare(documents):
    return framed(documents, [])


def sgml(documents, kind):
    return [
        f"<{kind}>",
        *framed(documents, ['<DOC docid="d{}">', "<p>"], segment, ["</p>", "</DOC>"]),
        f"</{kind}>",
    ]


def both(write):
    return lambda source, target: {"source": write(source), "target": write(target)}


def indexed(index):
    return lambda source, target: {"source": bare(source), "target": bare(target), "documents": index(source)}


def starts(documents, first):
    return [str(first + sum(map(len, documents[:number]))) for number in range(len(documents))]


def ids(documents, line):
    return [line.format(number, row) for number, document in enumerate(documents) for row in range(len(document))]


def wmt_xml(source, target):
    lines = ["<?xml version='1.0' encoding='utf-8'?>", '<dataset id="x">']
    for number, pair in enumerate(zip(source, target, strict=True)):
        lines += [f'<doc id="d{number}">', '<src lang="en"><p>', *map(segment, pair[0]), "</p></src>"]
        lines += ['<ref lang="de"><p>', *map(segment, pair[1]), "</p></ref>", "</doc>"]
    return {"source": [*lines, "</dataset>"]}


def news_crawl(documents):
    return [f"20190101\t{base64.b64encode(chr(10).join(document).encode()).decode()}\tAA==" for document in documents]


def folder(source, target):
    return {
        f"{side}/story {number + 8}.{side}.txt": document
        for side, documents in (("source", source), ("target", target))
        for number, document in enumerate(documents)
    }


WRITERS = {
    "blank-line": both(blank_line),
    "breaks on one side": lambda source, target: {"source": bare(source), "target": blank_line(target)},
    "d-marker": both(lambda documents: framed(documents, ["<d>"], after=[""])),
    "start lines from 0": indexed(lambda documents: starts(documents, 0)),
    "start lines from 1": indexed(lambda documents: starts(documents, 1)),
    "ids": indexed(lambda documents: ids(documents, "news\tstory{}")),
    "numeric ids": indexed(lambda documents: ids(documents, "{}")),
    "opus": indexed(lambda documents: ids(documents, "de/{0}.xml.gz\ten/{0}.xml.gz\t{1}\t{1}")),
    "iwslt-tags": both(
        lambda documents: framed(
            documents, ['<doc docid="{}">', "<url>u</url>", "<title>T</title>"], escape, ["</doc>"]
        )
    ),
    "iwslt-tags without doc": both(
        lambda documents: framed(documents, ["<url>u</url>", "<talkid>{}</talkid>"], escape)
    ),
    "europarl": both(lambda documents: framed(documents, ["<SPEAKER ID={}>", "<P>"])),
    "sgml": lambda source, target: {"source": sgml(source, "srcset"), "target": sgml(target, "refset")},
    "sgml and plain": lambda source, target: {"source": bare(source), "target": sgml(target, "refset")},
    "wmt-xml": wmt_xml,
    "tsv": lambda source, target: {
        "source": blank_line([map("\t".join, zip(*pair, strict=True)) for pair in zip(source, target, strict=True)])
    },
    "jsonl": lambda source, target: {
        "source": [
            json.dumps({"source": s, "references": [t]}, ensure_ascii=len(s) > 2)
            for s, t in zip(source, target, strict=True)
        ]
    },
    "eos": both(lambda documents: [" _eos ".join(document) for document in documents]),
    "news-crawl": both(news_crawl),
    "folder": folder,
}


def read_back(files, draw, **more):
    with tempfile.TemporaryDirectory() as scratch:
        contents = {name: saved(lines, draw(habits)) for name, lines in files.items()}
        prefix = store(Path(scratch), contents, draw(st.sampled_from(["disk", "zip", "tar"])))
        keys = {name.partition("/")[0] for name in files}
        spec = CorpusSpec(**{key: prefix + key for key in keys}, **more)
        try:
            return list(read_corpus(spec, Path(scratch), Path(scratch)))
        except DocmtError as error:  # stray blank lines can make two files equally long, as missing sentences would
            assume("blank on this side only" not in str(error))
            raise


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25, database=None)
@given(corpus=corpora, data=st.data())
def test_documents_come_back(name, corpus, data):
    source, target = ([[pair[side] for pair in document] for document in corpus] for side in (0, 1))
    unmarked = name == "eos" and sum(len(document) > 1 for document in corpus) < 2  # too little gives it away
    named = "eos" if unmarked else "blank-line" if name == "breaks on one side" else None
    found = read_back(WRITERS[name](source, target), data.draw, format=named)
    assert [document.source for document in found] == source
    assert [document.references for document in found] == [[document] for document in target]


@settings(max_examples=25, database=None)
@given(corpus=corpora, data=st.data())
def test_gigaword_keeps_each_documents_text(corpus, data):
    lines = []
    for number, document in enumerate(corpus):
        lines += [f'<DOC id="AFP_{number}" type="story" >', "<HEADLINE>", "Skipped", "</HEADLINE>", "<TEXT>"]
        for paragraph in document:
            wrapped = list(map(escape, paragraph))
            lines += wrapped if number % 2 else ["<P>", *wrapped, "</P>"]
        lines += ["</TEXT>", "</DOC>"]
    found = read_back({"source": lines}, data.draw)
    assert [document.id for document in found] == [f"AFP_{number}" for number in range(len(corpus))]
    assert ["".join(document.source).replace(" ", "") for document in found] == [
        "".join(map("".join, document)).replace(" ", "") for document in corpus
    ]
