"""Planning the next study: what the variables add to a baseline, and how many samples it takes."""
