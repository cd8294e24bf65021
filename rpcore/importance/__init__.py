"""What a fitted model relies on: rankings, the test of what adds, effect curves, explanations."""
