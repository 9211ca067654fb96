"""Built-in datasets. Use them by name; the modules are private."""
