"""From a Table to a Dataset: `propose` gives each column a role, and `apply` follows them."""
