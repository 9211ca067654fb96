"""Built-in extractors. Use them by name; the modules are private."""
