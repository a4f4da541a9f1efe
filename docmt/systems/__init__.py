"""Whatever translates text. `base` has the interface, `model` and `chat` its two kinds, and `opening` opens either."""
