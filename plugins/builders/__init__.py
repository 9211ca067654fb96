"""Built-in builders. Use them by name; the modules are private."""
