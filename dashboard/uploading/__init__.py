"""A user's files: their jobs, how they are read, and the controls that overrule it."""
