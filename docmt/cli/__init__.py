"""Arguments and messages of the `docmt` command."""
