"""Random-projection ensemble classification (Cannings and Samworth, 2017)."""
