"""Chat models as systems. `system` asks a `local` or a `served` model by a `prompt`, and reads its `replies`."""
