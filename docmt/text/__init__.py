"""From raw sentences to token ids and back."""
