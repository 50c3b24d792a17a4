"""EASE, the model whose weights are learned rather than counted."""
