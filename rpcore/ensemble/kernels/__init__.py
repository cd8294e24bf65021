"""Compiled code that works on 16 projections at once."""
