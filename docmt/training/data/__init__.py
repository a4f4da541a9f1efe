"""The training examples: opening, mixing and augmenting them, and making their batches."""
