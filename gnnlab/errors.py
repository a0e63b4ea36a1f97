"""The one error that is meant for a user's eyes."""


class InputError(ValueError):
    """A setting, file or request cannot be used. The message names the cause in one line."""
