"""Windows in two files, as ContraPro's script writes them: a sentence on each line, and apart from it its context."""

from collections.abc import Iterator
from itertools import islice

from docmt.corpus.cutting import count_lines
from docmt.corpus.formats.base import InputFile, Passage
from docmt.errors import DocmtError


def _count_sentences(text: InputFile) -> int:
    count = 0
    for number, line in enumerate(text.lines(), 1):
        if line and number > count + 1:
            raise text.error(count + 1, "blank, but each line must be the last sentence of a window.")
        count += bool(line)
    return count


def _context_width(text: InputFile, context: InputFile, sentences: int) -> int:
    """The lines of context for each sentence. Blank ones fill a short context up, and spare ones may end the file."""
    total, _, last_filled = count_lines(context)
    width = max(1, -(-last_filled // sentences))
    if width * sentences > total:
        raise DocmtError(
            f"{context.name} has {total:,} lines, but needs the same number for each of the "
            f"{sentences:,} sentences of {text.name}."
        )
    return width


def read_windows(text: InputFile, context: InputFile) -> Iterator[Passage]:
    """Each window is a document, with blank sentences where its context is short. Its lines are those of `text`."""
    if not (sentences := _count_sentences(text)):
        return
    width, earlier = _context_width(text, context, sentences), context.lines()
    for number, sentence in enumerate(islice(text.lines(), sentences), 1):
        window = [*islice(earlier, width), sentence]
        yield Passage(text.name, None, [window], [number] * len(window))
