"""Built-in generators. Use them by name; the modules are private."""
