"""Ids of the special symbols. They have no spelling, so user text can never produce one."""

PAD, UNK, BOS, EOS, MASK1, MASK2 = range(6)
SPECIAL_COUNT = 6
SPECIAL_NAMES = ("[PAD]", "[UNK]", "[BOS]", "[EOS]", "[MASK1]", "[MASK2]")  # for people to read
