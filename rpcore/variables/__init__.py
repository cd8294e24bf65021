"""Which variables differ between the classes: the tests and the effects."""
