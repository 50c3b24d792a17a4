"""Models whose weights are learned rather than counted."""
