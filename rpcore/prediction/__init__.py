"""The fitted model at work: new samples, and second cohorts."""
