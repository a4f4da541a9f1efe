"""The one path from text or a file to its translation: segment, protect, translate, check, restore.

`formats` reads a file into paragraphs of inline tokens, and writes it again. `pipeline` takes the paragraphs through
`segments`, `markup` and a system, and `revision` through `checks` and `terminology`. Nothing but `translator` and
`splits` knows of models.
"""
