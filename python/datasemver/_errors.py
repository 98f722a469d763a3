"""The exceptions, and the reading of the executable's error messages."""


class DatasemverError(ValueError):
    """The work could not be done. `cause` says why, and `hint`, if there is one, gives the way out."""

    def __init__(self, cause: str, hint: str | None = None) -> None:
        super().__init__(cause if hint is None else f"{cause}\n  hint: {hint}")
        self.cause = cause
        self.hint = hint


class ProfileError(DatasemverError):
    """A stored profile cannot be read or written."""


class RuleError(DatasemverError):
    """Rules are not valid."""


class NotFoundError(DatasemverError, FileNotFoundError):
    """A file is missing. Callers know it as a `FileNotFoundError`."""


def error_from(printed: str, kind: type[DatasemverError]) -> DatasemverError:
    """The exception for what a failed run wrote to standard error, where notes may come before the error."""
    _, found, message = f"\n{printed}".partition("\nerror: ")
    if not found:
        message = printed
    cause, _, hint = message.removesuffix("For more information, try '--help'.\n").partition("\n  hint: ")
    if cause.endswith("no such file or folder"):
        kind = NotFoundError
    return kind(cause.strip(), hint.strip() or None)
