"""A few variables that classify by themselves."""
