"""Reading papers, and running plugins over them."""
