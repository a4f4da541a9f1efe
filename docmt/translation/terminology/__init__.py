"""Holding one translation of a term, and one form of address, through a document.

`glossary`, `recurring` and `formality` say what a translation must contain. If it does not, `steering` and
`consistency` ask the system again, and `german` rewrites the form of address. None depends on how a system searches.
"""
