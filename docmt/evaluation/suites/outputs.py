"""Reading any tool's translation of a suite's documents."""

from docmt.corpus.documents import Document
from docmt.corpus.sentences import split_sentences
from docmt.errors import DocmtError
from docmt.evaluation.pairing import unrelated_stretch
from docmt.evaluation.scored_files import ReferenceOutline, ScoredFile, only_translation, paired_documents
from docmt.evaluation.suites.items import Item, Suite
from docmt.evaluation.suites.own_context import Answer


def suite_documents(suite: Suite) -> list[Document]:
    """One for each item. It has a reference only if the suite translates all its sentences."""
    documents = []
    for number, item in enumerate(suite.items, 1):
        reference = [*item.target_context, item.candidates[item.correct]]
        documents.append(Document(str(number), item.document, [reference] * (len(reference) == len(item.document))))
    return documents


def answer_in(item: Item, lines: list[str], source_language: str, target_language: str) -> Answer:
    """Where the lines are not the source's, the tested sentence is found by counting sentences from the end."""
    if len(lines) == len(item.document):
        return Answer(" ".join(lines[: item.position]), lines[item.position])
    sentences = [sentence for line in lines for sentence in split_sentences(line, target_language)]
    own, *later = (len(split_sentences(text, source_language)) for text in item.document[item.position :])
    end = max(1, len(sentences) - sum(later))
    start = max(0, end - own)
    return Answer(" ".join(sentences[:start]), " ".join(sentences[start:end]))


def read_answers(file: ScoredFile, suite: Suite, source_language: str, target_language: str) -> list[Answer]:
    """The file has a line for each sentence, or else a line or a paragraph for each document."""
    outline = ReferenceOutline.of_documents(f"the suite {suite.name}", suite_documents(suite))
    try:
        sentences = iter(only_translation(file, outline))
        documents = [[next(sentences) for _ in item.document] for item in suite.items]
    except DocmtError as error:
        if not (documents := paired_documents(file, outline)):
            raise DocmtError(
                f"{error} Or give a line or a paragraph for each of its {len(suite.items)} items."
            ) from None
    pairs = zip(suite.items, documents, strict=True)
    return [answer_in(item, lines, source_language, target_language) for item, lines in pairs]


def unrelated_item(suite: Suite, answers: list[Answer]) -> int | None:
    """The number of an item from which on the answers seem to be for another suite, if there is one."""
    places = list({item.source[item.index]: place for place, item in enumerate(suite.items)}.values())
    items = [suite.items[place] for place in places]
    references, sources = [one.candidates[one.correct] for one in items], [one.source[one.index] for one in items]
    number = unrelated_stretch([answers[place].sentence for place in places], references, sources)
    return number and places[number - 1] + 1
