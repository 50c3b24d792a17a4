"""The store: its tables, its file, and the writes that change it."""
