"""One file a command, whose docstring is its usage. Only this package prints or exits."""
