"""Every error that Evenhand raises on purpose. Each message is fit to show a user as it is."""


class EvenhandError(Exception):
    """The root of the tree. The command prints its message and exits 2."""


class InputError(EvenhandError):
    """A file, event or option cannot be used."""


class TooLargeError(InputError):
    """A request is past a size limit."""


class SetupError(EvenhandError):
    """A program, model or setting that is needed is missing or wrong."""


class UnavailableError(EvenhandError):
    """Something that we depend on is away for now. The work is sound and should wait."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ModelUnavailableError(UnavailableError):
    """The model's provider is down, slow or rate-limiting."""

    answered_at: float | None = None
    """When it last answered any call, which tells an outage from one request that it chokes on."""


class ModelRejectedError(SetupError):
    """The provider refuses our key or does not know the model. No retry can help."""


class JudgementError(EvenhandError):
    """The model could not judge this piece of work. It ends `unscored`, never as a number."""


class UnreadableReplyError(JudgementError):
    """The reply holds no single, valid answer."""


class RefusalError(JudgementError):
    """The model declined to answer. Asking again would only be paid for again."""


class ContextTooLongError(JudgementError):
    """The prompt does not fit the model's context."""


class StudentErasedError(EvenhandError):
    """The student has been erased, so nothing more about them may be written."""
