"""The controls that several pages share, and the links between the pages."""
