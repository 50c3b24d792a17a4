"""Measures and tunes the accuracy of models."""
