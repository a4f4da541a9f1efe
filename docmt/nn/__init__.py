"""The blocks that every model is built from."""
