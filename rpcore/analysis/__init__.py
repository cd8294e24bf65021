"""What can be said of a fitted method: held-out error, curves, rankings and comparisons."""
