"""What semlat raises. A file that cannot be read or written gives the usual `OSError`."""


class SemlatError(Exception):
    """The base of all the others."""


class InputError(SemlatError, ValueError):
    """Documents or a matrix that cannot be used as they are."""


class SettingError(SemlatError, ValueError):
    """A parameter that is wrong whatever the input."""


class ModelFileError(SemlatError, ValueError):
    """A file that is foreign, damaged or of the wrong kind."""


class LimitError(SemlatError):
    """Work that is past a stated limit."""


class GpuError(SemlatError, RuntimeError):
    """A GPU that is missing, too small or has failed."""


class UnknownWordError(SemlatError, KeyError):
    """A word that has no vector."""

    def __str__(self) -> str:
        # KeyError would show the message in quotes, with its line breaks escaped.
        return Exception.__str__(self)


class SemlatWarning(UserWarning):
    """Something that may make a result other than was meant."""
