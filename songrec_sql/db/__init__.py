"""DuckDB itself: the connection, the templates, interrupts and progress."""
