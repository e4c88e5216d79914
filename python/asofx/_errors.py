"""The exceptions that bad input raises."""

from typing import Literal

Side = Literal["left", "right"]


class Error(ValueError):
    """Bad input. `side`, `column` and `row` (from 0) say where, and are None where unknown.

    With several right tables, `table` is the position of the one whose join failed.
    """

    def __init__(
        self,
        message: str,
        side: Side | None = None,
        column: str | None = None,
        row: int | None = None,
        table: int | None = None,
    ) -> None:
        super().__init__(message)
        self.side = side
        self.column = column
        self.row = row
        self.table = table


class OptionError(Error):
    """An option has a bad value, or contradicts another."""


class ColumnError(Error, LookupError):
    """A named column does not exist, or a name means two columns."""


class TypeMismatchError(Error, TypeError):
    """A column cannot be a key or an entity, or not against the other side's."""


class NullKeyError(Error):
    """A key is null, NaN or NaT."""


class OutOfRangeError(Error, OverflowError):
    """A key, an age or a size does not fit."""


class UnsortedError(Error):
    """The input lacks an order that was required of it."""


class AmbiguousMatchError(Error):
    """`duplicates` or `ties` is "error", and two right rows are equally good."""


class TooFewMatchesError(Error):
    """Fewer rows matched than `require_match` asks."""


class LateRowError(Error):
    """A row lies below its input's watermark, or comes after that input was finished."""


class StateLimitError(Error):
    """A stream would hold more than `max_state_bytes`."""


class CheckpointError(Error):
    """A checkpoint is truncated, altered, foreign, too large or too new."""


def placed(error: Error, side: Side, column: str | None = None) -> Error:
    """The same error, for a conversion that did not know whose values it had."""
    place = f"{side} side" if column is None else f"{side} column {column!r}"
    return type(error)(f"{place}: {error}", side, column, error.row)
