"""What plugins are built from."""
