from collections.abc import Mapping
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

def version() -> str: ...
def instruction_sets() -> list[str]: ...
def set_cache_limit(bytes: int) -> None: ...
def option_names() -> list[str]: ...
def get_option(options: Mapping[str, object], name: str, /) -> list[str]: ...
def rows_found(options: Mapping[str, object], /) -> tuple[int, bool]:
    """The rows found for each left row, and whether they are a list, if only of one."""

@final
class Column:
    """An immutable Arrow column."""

    @staticmethod
    def from_arrow(source: object, /) -> Column: ...
    @staticmethod
    def nulls(length: int, /) -> Column:
        """A column of Arrow's null type, which takes no memory."""
    @staticmethod
    def view(
        arrow_format: str, length: int, values: NDArray[Any], validity: NDArray[np.uint8] | None, /
    ) -> Column:
        """Shares contiguous arrays that are laid out as the format says."""
    @staticmethod
    def from_text(
        objects: NDArray[Any], binary: bool, null_markers: tuple[object, ...], /
    ) -> Column | None:
        """Copies a contiguous object array; None unless all are text, NaN or null markers."""
    @property
    def plain_format(self) -> str:
        """The Arrow format; empty if a dictionary or metadata changes what it means."""
    def __len__(self) -> int: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...
    def take(self, rows: NDArray[np.int64], /) -> Column: ...
    def has_nulls(self) -> bool: ...
    def null_mask(self) -> NDArray[np.bool_]: ...
    def release_values(self, null_value: bytes, /) -> NDArray[np.int8]:
        """Hands over, writable, the bytes of a freshly gathered column of that value's width."""

@final
class Table:
    """An immutable table that any reader of Arrow streams takes, many times over."""

    @staticmethod
    def from_arrow(source: object, /) -> Table: ...
    @staticmethod
    def of(names: list[str], columns: list[Column], /) -> Table: ...
    @property
    def column_names(self) -> list[str]: ...
    @property
    def columns(self) -> list[Column]: ...
    def __len__(self) -> int: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class Report:
    """How a call ran. Pass one as `report=` to have it filled."""

    def __init__(self) -> None: ...
    @property
    def strategy(self) -> str: ...
    @property
    def instruction_set(self) -> str: ...
    @property
    def threads(self) -> int: ...
    @property
    def left_rows(self) -> int: ...
    @property
    def right_rows(self) -> int: ...
    @property
    def matched(self) -> int: ...

@final
class Keys:
    def __init__(
        self,
        on: Column,
        by: list[Column],
        /,
        known_at: Column | None = None,
        available_on: Column | None = None,
        revision: Column | None = None,
        skip_nulls: list[Column] = ...,
    ) -> None: ...

@final
class Index:
    def __init__(self, right: Table | Keys, options: Mapping[str, object], /) -> None: ...
    def find(
        self,
        key: object,
        entity: list[object],
        options: Mapping[str, object],
        known_at: tuple[object, ...],
        /,
    ) -> int | None: ...
    def __len__(self) -> int: ...

@final
class HeldRows:
    def __init__(self, rows: Table, counts: list[int], dropped: list[bool], /) -> None: ...
    @property
    def rows(self) -> Table: ...
    @property
    def counts(self) -> list[int]: ...
    @property
    def dropped(self) -> list[bool]: ...

@final
class Merger:
    def __init__(
        self,
        options: Mapping[str, object],
        fill: list[list[Table]],
        positions: int,
        held: list[HeldRows],
        /,
    ) -> None: ...
    def merge(
        self,
        main: Column,
        groups: list[list[Table]],
        combinations: NDArray[np.int64] | None,
        options: Mapping[str, object],
        /,
    ) -> tuple[Table, list[HeldRows]]: ...
    @property
    def options(self) -> dict[str, Any]: ...
    @property
    def positions(self) -> int: ...
    @property
    def held(self) -> list[HeldRows]: ...
    def save(self, note: bytes, /) -> bytes: ...
    @staticmethod
    def restore(checkpoint: bytes, /) -> tuple[Merger, bytes]: ...

def match(
    left: Keys, right: Keys | Index, options: Mapping[str, object], report: Report | None, /
) -> NDArray[np.int64]: ...
def join(
    left: Table, right: Table | Index, options: Mapping[str, object], report: Report | None, /
) -> Table: ...
def join_all(
    left: Table, rights: list[tuple[Table | Index, Mapping[str, object], Report | None]], /
) -> Table: ...
def window(
    left: Table, right: Table | Index, options: Mapping[str, object], report: Report | None, /
) -> Table: ...
def carry(
    right: Table, ends: tuple[object, ...], options: Mapping[str, object], /
) -> NDArray[np.int64]: ...
def aggregate_columns(text: str, /) -> tuple[str, str]: ...

@final
class Findings:
    @property
    def text(self) -> str: ...
    @property
    def json(self) -> str: ...
    @property
    def html(self) -> str: ...
    @property
    def html_fragment(self) -> str: ...
    def count(self, name: str, /) -> int: ...
    def table(self, name: str, /) -> Table: ...

def audit(
    left: Table, right: Table | Index, options: Mapping[str, object], every: str | None, /
) -> Findings: ...
def explain(
    left: Table, right: Table | Index, options: Mapping[str, object], row: int, nearby: int, /
) -> Findings: ...
