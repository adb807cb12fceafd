"""Completion, hover, navigation, rename and hints, on plain types."""
