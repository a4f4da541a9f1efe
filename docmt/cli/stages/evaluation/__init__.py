"""The stages that translate and score the dev and test sets."""
