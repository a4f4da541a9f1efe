"""A file that has several varieties of a language gives the wanted one. Each sentence here is its own label."""

import json

import pytest

from docmt.errors import DocmtError


def tmx(*units):
    variants = ("".join(f'<tuv xml:lang="{code}"><seg>{code}</seg></tuv>' for code in unit) for unit in units)
    return "<tmx><body>" + "".join(f"<tu>{unit}</tu>" for unit in variants) + "</body></tmx>"


def xliff(labels):
    unit = "<body><trans-unit><source>en</source><target>{0}</target></trans-unit></body>"
    files = (f'<file source-language="en" target-language="{{0}}">{unit}</file>'.format(label) for label in labels)
    return f"<xliff>{''.join(files)}</xliff>"


def wmt_xml(labels):
    references = "".join(f'<ref lang="{label}"><seg>{label}</seg></ref>' for label in labels)
    return f'<dataset><doc id="1"><src lang="en"><seg>en</seg></src>{references}</doc></dataset>'


WRITERS = {
    "tmx": lambda labels: tmx(["en", *labels]),
    "tmx, a unit for each": lambda labels: tmx(*(["en", label] for label in labels)),
    "xliff": xliff,
    "wmt-xml": wmt_xml,
    "columns": lambda labels: f"en,{','.join(labels)}\nYes,{'.,'.join(labels)}.\n",
    "rows": lambda labels: (
        "source_language,target_language,source,target\n" + "".join(f"en,{label},Yes,{label}\n" for label in labels)
    ),
    "records": lambda labels: json.dumps({"translation": {label: label for label in ("en", *labels)}}),
}


def targets(documents):
    return [
        sentence.rstrip(".") for _, _, *references in documents for reference in references for sentence in reference
    ]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    ("labels", "wanted", "expected"),
    [
        (["pt", "pt-BR", "pt-PT"], "pt-BR", "pt-BR"),
        (["pt", "pt-BR"], "pt_br=pob", "pt-BR"),
        (["zh-CN", "zh", "zh-TW"], "zh-Hant", "zh-TW"),
        (["zh-Hans", "zh-Hant"], "zh-TW", "zh-Hant"),
        (["de-DE", "fr"], "de-AT", "de-DE"),
    ],
)
def test_the_closest_variety_is_read(read, kind, labels, wanted, expected):
    assert targets(read("file", WRITERS[kind](labels), ("en", wanted))) == [expected]


@pytest.mark.parametrize("kind", WRITERS)
def test_another_script_is_refused(read, kind):
    with pytest.raises(DocmtError, match="zh-TW"):
        read("file", WRITERS[kind](["zh-CN"]), ("en", "zh-TW"))


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ("Portuguese (Portugal),Portuguese (Brazil)", "pt-BR"),
        ("Chinese (Simplified),Chinese（Traditional）", "zh-TW"),
        ("Simplified Chinese,Traditional Chinese", "zh-Hant"),
        ("text_zho_Hans,text_zho_Hant", "zh-HK"),
    ],
)
def test_a_column_may_name_its_variety_in_words(read, names, wanted):
    assert targets(read("t.csv", f"English,{names}\nYes,wrong,right\n", ("en", wanted))) == ["right"]


def test_a_catalogue_in_another_script_is_refused(read):
    catalogue = 'msgid ""\nmsgstr "Language: sr@latin"\n\nmsgid "Yes"\nmsgstr "Da"\n'
    assert targets(read("m.po", catalogue, ("en", "sr-Latn"))) == ["Da"]
    with pytest.raises(DocmtError, match="sr-Cyrl is wanted"):
        read("m.po", catalogue, ("en", "sr-Cyrl"))


@pytest.mark.parametrize("pair", [("en", "en-GB"), ("en-GB", "en")])
@pytest.mark.parametrize("kind", ["tmx", "wmt-xml", "records"])
def test_a_task_between_two_varieties(read, kind, pair):
    assert read("file", WRITERS[kind](["en-GB"]), pair) == [("1", [pair[0]], [pair[1]])]
