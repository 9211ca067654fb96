"""The kinds of plugin, and how one is found and made."""
