"""What the commands do between parsing and printing."""
