"""Which variables matter: the tests, the effects and the panel."""
