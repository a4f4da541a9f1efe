"""The jobs that a config implies."""
