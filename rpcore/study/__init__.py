"""Weihs and Kassner's (2018) study of classifiers with far more variables than rows."""
