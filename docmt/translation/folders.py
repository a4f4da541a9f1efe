"""Translating a folder into one of the same shape. A second run does only what has changed."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docmt.corpus.containers import folder_files
from docmt.errors import DocmtError
from docmt.files import atomic_file, content_digest, file_digest, read_record, write_record
from docmt.translation.formats.markdown.anchors import links, page_name
from docmt.translation.formats.reading import SUFFIXES
from docmt.translation.output import uncompressed

RECORDS = ".docmt"  # in the output folder: what each file was made from
_KIND = "translated-file"


def _format(path: Path) -> str | None:
    suffix = uncompressed(path).suffix.lower()
    return "text" if suffix == ".txt" else SUFFIXES.get(suffix)


def linked_anchors(paths: Iterable[Path]) -> Mapping[str, frozenset[str]]:
    """For each page's name, the anchors in it to which any of these files links."""
    found = defaultdict[str, set[str]](set)
    for path in paths:
        if _format(path) in ("markdown", "mdx", "html") and path.is_file():
            with suppress(OSError):  # reported when the file is translated
                for page, anchor in links(path.read_text(encoding="utf-8", errors="replace"), str(path)):
                    found[page].add(anchor)
    return {page: frozenset(anchors) for page, anchors in found.items()}


@dataclass(frozen=True)
class FolderFile:
    """A file of the folder, and where its translation or its copy goes."""

    source: Path
    output: Path
    record: Path
    anchors: frozenset[str]  # to which the folder's files link

    @property
    def has_prose(self) -> bool:
        return _format(self.source) is not None and not self.source.name.startswith("~$")  # Word's lock file

    def key(self, settings: object) -> str:
        """Differs if the output would. `settings` identify the system and its use."""
        return content_digest([file_digest(self.source), [settings, sorted(self.anchors)] if self.has_prose else None])

    def earlier_findings(self, key: str) -> int | None:
        """How many findings the output had, if it is up to date. One that was edited since is never replaced."""
        if not (self.record.is_file() and self.output.is_file()):
            return None
        record = read_record(self.record, _KIND)
        if record.get("key") == key:
            return int(record.get("findings", 0))
        if record.get("output") != file_digest(self.output):
            raise DocmtError(f"{self.output}: out of date, but edited since docmt wrote it. Move it away to renew it.")
        return None

    def copy(self) -> None:
        with atomic_file(self.output) as scratch:
            shutil.copy(self.source, scratch)

    def note(self, key: str, findings: int) -> None:
        write_record(self.record, _KIND, {"key": key, "output": file_digest(self.output), "findings": findings})


def plan_folder(source: Path, output: Path) -> list[FolderFile]:
    """Hidden files are left out, and so is the output if it lies inside the source."""
    if output.exists() and not output.is_dir():
        raise DocmtError(f"{output}: not a folder.")
    if source.resolve().is_relative_to(output.resolve()):
        raise DocmtError(f"{output}: this folder holds the source. Choose another output.")
    # Such as the translations into other languages, which know themselves by their records
    outputs = [output.resolve(), *(path.parent.resolve() for path in source.glob(f"*/**/{RECORDS}"))]
    files = {
        name: path
        for name, path in folder_files(source).items()
        if not any(map(path.resolve().is_relative_to, outputs))
    }
    if not files:
        raise DocmtError(f"{source}: this folder has no files to translate.")
    linked = linked_anchors(files.values())
    return [
        FolderFile(
            path, output / name, output / RECORDS / f"{name}.json", linked.get(page_name(str(path)), frozenset())
        )
        for name, path in files.items()
    ]
