"""Parsing: from a file to a Table. It knows formats and layouts, and no statistics."""
