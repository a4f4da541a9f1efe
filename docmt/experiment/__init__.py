"""The typed config, and the runs and files that it implies."""
