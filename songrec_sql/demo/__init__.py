"""Invented listening data."""
