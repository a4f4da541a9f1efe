"""How text is prepared for a system and checked afterwards."""

from docmt.settings import Settings


class Handling(Settings):
    split_sentences: bool = True
    # As for a test set, whose scores should be the model's own: each segment reaches the system as it stands, and is
    # translated once. Only what the system cannot read at all is protected or split.
    as_given: bool = False


AS_GIVEN = Handling(as_given=True)
