"""Data sets: read from files, simulated, or shipped as examples."""
