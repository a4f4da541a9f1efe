"""The workflow's stages, each of which also runs by itself."""
