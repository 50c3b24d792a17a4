"""Times songrec-sql beside its peers. See docs/performance.md."""
