"""How the readers' CPU time and peak memory grow with ten times the rows, on generated files."""

import json
import resource
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from harness import Figures, alternate, isolated, megabytes, parser_for, ratios_of, report

from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec

Rows = Iterable[tuple[str, str, str]]
HEADER = ("doc_id", "en", "de")


def rows(count: int) -> Rows:
    sentences = "The lamp in room {} is new and rather bright.", "Die Lampe in Raum {} ist neu und schön hell."
    return ((f"d{n // 20}", sentences[0].format(n), sentences[1].format(n)) for n in range(count))


def records(table: Rows) -> Iterator[str]:
    return (json.dumps({"doc_id": name, "translation": {"en": en, "de": de}}) for name, en, de in table)


def tmx(table: Rows) -> Iterator[str]:
    yield '<tmx version="1.4"><header srclang="en"/><body>'
    for name, en, de in table:
        variants = f'<tuv xml:lang="en"><seg>{en}</seg></tuv><tuv xml:lang="de"><seg>{de}</seg></tuv>'
        yield f'<tu><prop type="x-document">{name}</prop>{variants}</tu>'
    yield "</body></tmx>"


def xliff(table: Rows) -> Iterator[str]:
    yield '<xliff version="1.2">'
    for name, group in groupby(table, lambda row: row[0]):
        yield f'<file original="{name}" source-language="en" target-language="de"><body>'
        yield from (f"<trans-unit><source>{en}</source><target>{de}</target></trans-unit>" for _, en, de in group)
        yield "</body></file>"
    yield "</xliff>"


def srt(table: Rows) -> Iterator[str]:
    for n, (_, en, _) in enumerate(table):
        clock = f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}"
        yield f"{n + 1}\n{clock},000 --> {clock},900\n{en}\n"


LINES: dict[str, Callable[[Rows], Iterable[str]]] = {
    "csv": lambda table: map(",".join, [HEADER, *table]),
    "tsv": lambda table: map("\t".join, [HEADER, *table]),
    "jsonl": records,
    "json": lambda table: ["[", ",\n".join(records(table)), "]"],
    "tmx": tmx,
    "xliff": xliff,
    "po": lambda table: (f'#: {name}:1\nmsgid "{en}"\nmsgstr "{de}"\n' for name, en, de in table),
    "srt": srt,
}
KINDS = [*LINES, "parquet", "xlsx"]


def write(path: Path, count: int) -> None:
    import pandas as pd

    if (kind := path.suffix[1:]) in LINES:
        path.write_text("\n".join(LINES[kind](rows(count))) + "\n", encoding="utf-8")
    else:
        frame = pd.DataFrame(rows(count), columns=HEADER)
        (frame.to_parquet if kind == "parquet" else frame.to_excel)(path, index=False)


def read(path: Path, count: int) -> Figures:
    def sentences(file: Path) -> int:
        return sum(len(one.source) for one in read_corpus(CorpusSpec(source=file), Path(), Path(), "en", "de"))

    sentences(path.with_stem("warm"))  # so that imports are not timed
    start = time.process_time()
    assert sentences(path) == count
    seconds = time.process_time() - start
    return {"CPU seconds": seconds, "MB": megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="of the smaller file")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.set_defaults(threads=1)
    arguments = parser.parse_args()
    sizes = {"warm": 40, "small": arguments.rows, "large": 10 * arguments.rows}
    with tempfile.TemporaryDirectory() as scratch:
        cases = {}
        for kind in arguments.kinds:
            for name, count in sizes.items():
                isolated(write, path := Path(scratch, f"{name}.{kind}"), count)
                if name != "warm":
                    cases[path.name] = partial(isolated, read, path, count)
        summary = alternate(cases, arguments.rounds)
    ratios = {}
    for figure in ("CPU seconds", "MB"):
        pairs = {f"{kind}, {figure}": ([f"large.{kind}"], [f"small.{kind}"]) for kind in arguments.kinds}
        ratios |= ratios_of(summary, figure, pairs)
    report(arguments, summary, ratios, {"rows": arguments.rows})


if __name__ == "__main__":
    main()
