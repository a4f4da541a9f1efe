"""Search, scoring and the Translator."""
