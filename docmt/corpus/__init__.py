"""Documents: readers, downloads, cleaning and the binary store."""
