"""Papers, examples and summaries, and the files that they come from."""
