"""Built-in readers. Use them by name; the modules are private."""
