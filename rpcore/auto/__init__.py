"""Auto: a stack of projection ensembles and ridge regressions that needs no setting."""
