"""The error whose message is all that a user needs, so it is shown without a traceback."""


class StudyError(Exception):
    """A study cannot go on, for a reason that its user can mend."""
