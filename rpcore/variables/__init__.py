"""Which variables differ between the classes: a linear model for each variable, as in limma.

A *unit* is what the model counts as one observation: the mean of a subject's rows of one class.
Strengths of evidence are kept as −log p, which does not underflow.
"""
