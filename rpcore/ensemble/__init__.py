"""The method: projections, base classifiers, the block search, the vote and the estimators."""
