"""Work on all songs or all users, in blocks."""
