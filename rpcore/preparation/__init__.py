"""Transformers that ready measurements for a classifier. Each learns from training rows alone."""
