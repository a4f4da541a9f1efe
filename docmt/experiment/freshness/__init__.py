"""Which stored results are current. `Freshness` in fingerprints.py decides, and dates play no part."""
