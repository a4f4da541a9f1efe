"""Text with markup as inline tokens: hiding its codes from a system, and placing them in the translation."""
