"""Built-in metrics. Use them by name; the modules are private."""
