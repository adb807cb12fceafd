"""Rules that are off until a setting gives them a severity."""
