"""Where a suite's files are: in the testbed, under `suites_root`, at a pinned address, or the user's own."""

import re
from dataclasses import dataclass
from pathlib import Path

from docmt.corpus.download import Download
from docmt.errors import DocmtError, suggest
from docmt.evaluation.suites import ctxpro
from docmt.evaluation.suites.readers import (
    CONTRAPRO_LONG_CONTEXT,
    PUBLIC,
    TESTBED,
    check_languages,
    contrapro_text_files,
    load_suite,
)

_FOLDERS = {
    "voita": "lena-voita/good-translation-wrong-in-context/"
    "bb59382f6bc6c01e0cb8e58e370a8dff8198107b/consistency_testsets",
    "discevalmt": "rbawden/discourse-mt-test-sets/13d88cee7cfca92d3d5ae2b471b04c62795baac3/test-sets",
    "contrapro": "Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ContraPro/ctx1",
}
_SHA256 = {
    "deixis": "006dff885951759513f8d67f45a14df5519450a8dbb81ac4f2a0c91220f0518a",
    "lex_cohesion": "0db3420c92b04e25bb72712ba0324261b61147ea3debaadc126dfcc7f486382d",
    "ellipsis_infl": "373301d702775d80478127a88f759aad05311d82f808d340110915ce214d94d2",
    "ellipsis_vp": "6e740a80f7ab42fc4942a35ff534989f28c71d80068d7231aac03bfe81ad9c2c",
    "discevalmt-anaphora": "e4d540462b3181a32e3b34b4f63c52b38dca2944f1a5e8905e9681979e03b769",
    "discevalmt-lexical": "111dcb231ad9fce78fe83d41278fcc980fe4dab8385f91d96d73d04842b2a7c4",
    CONTRAPRO_LONG_CONTEXT: "e8fc9137efa1067ed2d6d023d5c3cc30ea6aef241ebfe02513a79c219f2fa6d2",
    "contrapro.text.en": "3aa018e4a2a1d37191d48943bc7bf0a1c75285607f47184b2f138389c73a9960",
    "contrapro.text.de": "acc04ab3abdce960bde041d382670279d5143798d307c7cca345373ace8b3e83",
    "contrapro.context.en": "2c29fed79fda14901a465091acbe683b05f972c9c4eddc2a3a517969c93e585d",
    "contrapro.context.de": "7f8e05c2b4b0ad4d8f924e15c8e03f5db7bddb0fd55e8651c70e3b149bbf2858",
}


@dataclass(frozen=True)
class SuiteLocation:
    name: str
    path: Path  # what `load_suite` takes
    files: list[Path]  # everything that it reads
    downloads: tuple[Download, ...] = ()


class _LongContext(Download):
    """Its address ends in the name of another file of the same folder."""

    def path(self, cache: Path) -> Path:
        return super().path(cache).with_name(CONTRAPRO_LONG_CONTEXT)


def is_published(name: str) -> bool:
    return name in PUBLIC or name in ctxpro.NAMES


def suite_name(name_or_path: str) -> str:
    stem = re.sub(r"(\.jsonl?)?(\.(gz|bz2|xz))?$", "", Path(name_or_path).name)
    return re.sub(r"[^\w.+-]", "-", stem).strip("-") or "suite"


def locate_suite(
    name_or_path: str | Path,
    source_language: str,
    target_language: str,
    *,
    data_root: Path,
    suites_root: Path | None,
    testbed: Path,
    cache: Path,
) -> SuiteLocation:
    name = str(name_or_path)
    built_in = TESTBED | PUBLIC
    if name in ctxpro.NAMES:
        return _locate_ctxpro(name, source_language, target_language, suites_root, cache)
    if name not in built_in:
        return _locate_own(name, data_root, source_language, target_language)
    suite = built_in[name]
    check_languages(f"The suite {name}", suite.languages, source_language, target_language)
    if name in TESTBED:
        return SuiteLocation(name, testbed / suite.file, [testbed / suite.file])
    local = (suites_root or Path("<suites_root>")) / suite.file
    folder = f"https://raw.githubusercontent.com/{_FOLDERS[local.parent.name]}"
    if name == "contrapro":
        return _locate_contrapro(local, folder, cache)
    if local.is_file():
        return SuiteLocation(name, local, [local])
    download = Download(f"{folder}/{local.name}", f"sha256:{_SHA256[name]}")
    return SuiteLocation(name, download.path(cache), [download.path(cache)], (download,))


def _locate_ctxpro(name: str, source: str, target: str, suites_root: Path | None, cache: Path) -> SuiteLocation:
    local, downloads = ctxpro.files(name, source, target)
    if suites_root and (path := suites_root / local).is_file():
        return SuiteLocation(name, path, [path, ctxpro.inputs_file(path)])
    files = [download.path(cache) for download in downloads]
    return SuiteLocation(name, files[0], files, downloads)


def _locate_contrapro(local: Path, folder: str, cache: Path) -> SuiteLocation:
    """The four text files are enough. The JSON file adds each item's distance, type and antecedent."""
    texts = contrapro_text_files(local)
    if missing := [str(file) for file in texts if not file.is_file()]:
        if local.is_file() or len(missing) < len(texts):
            raise DocmtError(f"Your copy of ContraPro lacks {', '.join(missing)}. Without any copy, it is downloaded.")
        downloads = tuple(Download(f"{folder}/{file.name}", f"sha256:{_SHA256[file.name]}", folder) for file in texts)
        address = f"{folder.removesuffix('ctx1')}ctx3/contrapro.context.en"
        downloads += (_LongContext(address, f"sha256:{_SHA256[CONTRAPRO_LONG_CONTEXT]}", folder),)
        files = [download.path(cache) for download in downloads]
        return SuiteLocation("contrapro", files[0].with_name(local.name), files, downloads)
    files = [local, *texts, local.with_name(CONTRAPRO_LONG_CONTEXT)]
    return SuiteLocation("contrapro", local, [file for file in files if file.is_file()])


def _locate_own(given: str, data_root: Path, source_language: str, target_language: str) -> SuiteLocation:
    path = data_root / Path(given).expanduser()
    if not path.is_file():
        hint = "" if path.suffix else f" {suggest(given, [*TESTBED, *PUBLIC, *ctxpro.NAMES])}"
        raise DocmtError(f"The suite {given!r} is not built in, and there is no file {path}.{hint}")
    name = suite_name(given)
    if is_published(name) or name in ("dev", "test"):
        raise DocmtError(f"{path}: its scores would pass for those of {name!r}. Rename the file.")
    load_suite(name, path, source_language, target_language)  # fail now, not after the training
    return SuiteLocation(name, path, [path, ctxpro.inputs_file(path)] if ctxpro.languages_of(path) else [path])
