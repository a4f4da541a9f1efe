"""Tiny corpora in the layouts and formats of the published ones, named apart from the recipes."""

import gzip
import io
import json
import tarfile
import textwrap
import zipfile

SENTENCES = {
    "en": ["The dog sees a house.", "The house is very old.", "We walk in the garden.", "It is cold today."],
    "de": [
        "Der Hund sieht ein Haus.",
        "Das Haus ist sehr alt.",
        "Wir gehen im Garten.",
        "Es ist heute kalt.",
    ],
    "es": ["El perro ve una casa.", "La casa es muy vieja.", "Paseamos por el jardín.", "Hoy hace frío."],
    "fr": [
        "Le chien voit une maison.",
        "La maison est vieille.",
        "Nous marchons au jardin.",
        "Il fait froid.",
    ],
    "ru": ["Собака видит дом.", "Дом очень старый.", "Мы гуляем по саду.", "Сегодня холодно."],
    "zh": ["這隻狗看見一座房子。", "房子很旧。", "我们在花园里散步。", "今天很冷。"],
}
TRAINING_DOCUMENTS = 6  # every dev and test file holds one
WIT3 = "raw.githubusercontent.com/hlt-mt/WIT3/master/archive"


def lines(*parts):
    return "".join(f"{line}\n" for line in parts)


def tgz(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def segments(language):
    return [f'<seg id="{n}"> {sentence} </seg>' for n, sentence in enumerate(SENTENCES[language], 1)]


def sgml(language, name, translators=()):
    """NIST's and WMT's: a source set, or a reference set with each translator's copy of the document."""
    kind = "refset" if translators else "srcset"
    heads = [f'<DOC docid="{name}" sysid="{who}">' for who in translators] or [f'<DOC docid="{name}">']
    body = [line for head in heads for line in (head, "<p>", *segments(language), "</p>", "</DOC>")]
    return lines(f'<{kind} setid="{name}" srclang="any">', *body, f"</{kind}>")


def iwslt_xml(language, name, kind):
    talk = [f'<doc docid="{name}" genre="lectures">', "<title>Dogs & houses</title>", *segments(language)]
    head = ['<?xml version="1.0" encoding="UTF-8"?>', "<mteval>", f'<{kind} setid="{name}">']
    return lines(*head, *talk, "</doc>", f"</{kind}>", "</mteval>")


def train_tags(language, release):
    text = ""
    for talk in range(TRAINING_DOCUMENTS):
        tags = [f"<url>talks/{talk}</url>", f"<talkid>{talk}</talkid>", "<title>Dogs</title>"]
        body = lines(*tags, *(f" {sentence} " for sentence in SENTENCES[language]))
        text += f'<doc docid="{talk}" genre="lectures">\n{body}</doc>\n' if release == 17 else body
    return text


def iwslt(source, target, release):
    """With more sets than any recipe asks for."""
    pair = f"{source}-{target}"
    members = {f"{pair}/README": "Talks.\n", f"{pair}/train.{target}": lines(*SENTENCES[target])}
    for language, kind in ((source, "srcset"), (target, "refset")):
        members[f"{pair}/train.tags.{pair}.{language}"] = train_tags(language, release)
        for name in ("TED.dev2010", "TEDX.dev2012", *(f"TED.tst{year}" for year in range(2010, 2016))):
            text = iwslt_xml(language, name.partition(".")[2], kind)
            members[f"{pair}/IWSLT{release}.{name}.{pair}.{language}.xml"] = text
    return tgz(members)


def iwslt_test(source, target):
    path = f"{source}-{target}/IWSLT17.TED.{{}}.{source}-{target}.{source}.xml"
    return tgz({path.format(name): iwslt_xml(source, name, "srcset") for name in ("tst2016", "tst2017")})


def newstest(year):
    members = {}
    for source, target in (("en", "de"), ("de", "en")):
        name = f"newstest{year}-{source}{target}"
        members[f"test/{name}-src.{source}.sgm"] = sgml(source, name, ["ref"]).replace("refset", "srcset")
        members[f"test/{name}-ref.{target}.sgm"] = sgml(target, name, ["ref"])
    return tgz(members)


def news_commentary():
    members = {}
    for folder, code in (("English", "en"), ("German", "de")):
        text = lines(SENTENCES[code][0], "<P>", *SENTENCES[code][1:])
        members |= {f"aligned/German-English/{folder}/story{n}.txt": text for n in range(TRAINING_DOCUMENTS)}
    return tgz(members)


def eos(sentences):
    return " _eos ".join(sentence.replace(".", " .") for sentence in sentences)


def subtitles():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for language in ("en", "ru"):
            for split, count in (("train", TRAINING_DOCUMENTS), ("dev", 1), ("test", 1)):
                name, sentences = f"{language}_{split}", SENTENCES[language]
                archive.writestr(f"data_to_publish/context_aware/{name}", lines(eos(sentences)) * count)
                archive.writestr(f"data_to_publish/context_agnostic/{name}", lines(*sentences))
    return buffer.getvalue()


def gigaword(language, agency):
    """Half of the training documents, hard-wrapped."""
    paragraph = ("" if language == "zh" else " ").join(SENTENCES[language])
    body = [
        "<HEADLINE>",
        "Dogs",
        "</HEADLINE>",
        "<TEXT>",
        "<P>",
        *textwrap.wrap(paragraph, 16),
        "</P>",
        "</TEXT>",
    ]
    heads = [f'<DOC id="{agency}_{n}" type="story" >' for n in range(TRAINING_DOCUMENTS // 2)]
    return gzip.compress("".join(lines(head, *body, "</DOC>") for head in heads).encode())


def public_files():
    """By address, without the scheme."""
    return {
        f"{WIT3}/2017-01-trnted/texts/en/de/en-de.tgz": iwslt("en", "de", 17),
        f"{WIT3}/2017-01-trnted/texts/zh/en/zh-en.tgz": iwslt("zh", "en", 17),
        f"{WIT3}/2017-01-trnted/texts/fr/en/fr-en.tgz": iwslt("fr", "en", 17),
        f"{WIT3}/2017-01-ted-test/texts/en/de/en-de.tgz": iwslt_test("en", "de"),
        f"{WIT3}/2017-01-ted-test/texts/de/en/de-en.tgz": iwslt_test("de", "en"),
        "www.casmacat.eu/corpus/news-commentary/aligned.tgz": news_commentary(),
        "statmt.org/wmt15/test.tgz": newstest(2015),
        "data.statmt.org/wmt16/translation-task/test.tgz": newstest(2016),
        "www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip": subtitles(),
    }


def supplied_files():
    """What docs/recipes.md tells the user to put under data/."""
    files = {"iwslt/en-es.tgz": iwslt("en", "es", 14), "iwslt/es-en.tgz": iwslt("es", "en", 14)}
    for language in ("zh", "en"):
        for agency in ("afp", "xin"):
            files[f"gigaword-{language}/data/{agency}/{agency}_200101.gz"] = gigaword(language, agency)
        files[f"ldc-zh-en/train.{language}"] = lines(*SENTENCES[language], "") * TRAINING_DOCUMENTS
    for name in ("mt02", "mt03", "mt04", "mt05", "mt06", "mt08"):
        files[f"nist/{name}.zh.sgm"] = sgml("zh", name)
        if name == "mt08":  # a file for each reference
            files |= {f"nist/{name}.en{who}.sgm": sgml("en", name, [who]) for who in "1234"}
        else:
            files[f"nist/{name}.en.sgm"] = sgml("en", name, "1234")
    return files


def voita_suites():
    russian = SENTENCES["ru"]
    candidates = [eos(russian), eos([*russian[:3], russian[0]])]
    items = [{"src": eos(SENTENCES["en"]), "dst": candidates, "true_ind": 0, "ctx_dist": 1}]
    names = ("deixis_test", "lex_cohesion_test", "ellipsis_infl", "ellipsis_vp")
    return {f"voita/{name}.json": json.dumps(items) for name in names}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_bert(folder):
    import transformers

    characters = sorted(set("".join(SENTENCES["zh"]) + "这只见"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.set_seed(1)
    transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    write_files(folder, {"vocab.txt": lines(*pieces)})
