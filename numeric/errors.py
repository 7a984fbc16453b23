"""The errors that bad data raises."""


class DataError(ValueError):
    """Data that cannot be used. The message names the place and a remedy."""


class SingularError(DataError):
    """A system that has no single solution."""
