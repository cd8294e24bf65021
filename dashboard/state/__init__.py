"""What the server and a tab remember, and the work that runs in the background."""
