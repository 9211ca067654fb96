"""Built-in objectives. Use them by name; the modules are private."""
