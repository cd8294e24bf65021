"""What a fitted ensemble sees: the results behind the method's figures."""
