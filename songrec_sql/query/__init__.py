"""Turns questions into calls of the SQL saved in a store."""
