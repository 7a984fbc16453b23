"""Bytes to text, for every file that we read."""

from numeric.errors import DataError


def decode(data: bytes, name: str) -> str:
    """The text in `data`, without its byte-order mark. Line endings are left as they are."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100.0)
    # Not `best()`: it ranks by likeness to prose, and so takes "−1" in UTF-8 for Windows-1252.
    best = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if best is None:
        raise DataError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(best)
