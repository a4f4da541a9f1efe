"""Fast paths. A model's author need not read them."""
