"""A system with no model behind it."""

from docmt.corpus.containers import disk_file
from docmt.systems.base import System, Translation
from docmt.translation.files import TranslatedText, translate_sections
from docmt.translation.formats.base import FileJob
from docmt.translation.formats.reading import read_sections
from docmt.translation.settings import Handling


class StandIn(System):
    """Translates by a function of one sentence. `sent` has the first tries, and `retried` the second."""

    fingerprint = "stand-in"

    def __init__(self, function=str, source="en", target="de", lacked="", longest=10**9):
        self.function, self.source_language, self.target_language = function, source, target
        self.lacked, self.longest, self.sent, self.retried = lacked, longest, [], []
        self.requests = []

    def translate(self, requests, progress=int, *, retry=False):
        self.requests += requests
        documents = [request.sentences[len(request.translations) :] for request in requests]
        (self.retried if retry else self.sent).extend(sentence for document in documents for sentence in document)
        outputs = [[self.function(sentence) for sentence in document] for document in documents]
        return [[Translation(one) if isinstance(one, str) else one for one in document] for document in outputs]

    def lacks(self, text):
        return any(character in self.lacked for character in text)

    def fits(self, sentence):
        return len(sentence) <= self.longest


def translate_path(system, path, kind=None, output=None, **handling):
    handling, parts = Handling(**handling), []
    sections = read_sections(
        disk_file(path), handling, kind, None, FileJob(path.name, system.source_language, system.target_language)
    )
    translate_sections(system, handling, sections, path.name, output, parts.append)
    return TranslatedText("".join(part.text for part in parts), [found for part in parts for found in part.findings])
