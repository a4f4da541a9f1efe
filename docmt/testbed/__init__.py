"""A generated English-German corpus whose sentences cannot be translated one at a time."""
