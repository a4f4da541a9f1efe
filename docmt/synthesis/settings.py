"""Which monolingual text is translated. Imports no torch, since the config holds these."""

from pydantic import PositiveInt

from docmt.settings import Settings

DOCUMENTS = "documents.jsonl"  # the finished corpus, in its folder


class Sampling(Settings):
    sentences: PositiveInt | None = None  # draw documents until they hold this many; None takes all
    last_sentences: PositiveInt | None = None  # of each document, for windows that lead up to their last sentence
    split_sentences: bool = True  # a line may be a paragraph
