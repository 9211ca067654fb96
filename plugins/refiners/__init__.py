"""Built-in refiners. Use them by name; the modules are private."""
