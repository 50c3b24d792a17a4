"""What is worked out ahead of the questions: the index and learned weights."""
