"""How well a classifier does on samples that it has not seen."""
