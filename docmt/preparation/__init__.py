"""The stages from raw documents to stores of token ids."""
