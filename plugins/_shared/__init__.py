"""Code that several built-in plugins use. Private: it may change in any release."""
