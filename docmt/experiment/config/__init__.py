"""An experiment's config and its checks."""
