"""Foreign checkpoints. Each family has one adapter, and nothing outside this package knows its names."""
