"""The lessons: a question, an experiment and a takeaway each."""
