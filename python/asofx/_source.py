"""What the batches of a stream's input were before they became Arrow's."""

from typing import Any, NamedTuple

from asofx._errors import Side, TypeMismatchError
from asofx._inputs import Kind


class Source(NamedTuple):
    """Stored data: a change to its fields needs a new version of the checkpoint format."""

    kind: Kind
    """Of the first batch."""
    names: list[str]
    labels: list[Any]
    dtypes: list[Any]
    """pandas' dtype of each column, or None."""
    unsettled: list[str]
    """The columns that have had no value yet, so that their dtypes are a guess."""
    levels: list[tuple[str, Any]]
    """The column that carries each level of a left frame's index, and that level's name."""

    def after(self, batch: "Source", side: Side) -> "Source":
        """A column keeps its first values' dtype, but takes the latest unordered categories."""
        if self.kind != "pandas" and batch.kind != "pandas":
            return self
        if side == "left" and self.kind != batch.kind:
            raise TypeMismatchError(
                "left side: only pandas frames have an index, so push them always or never", side
            )
        dtypes = list(self.dtypes)
        guessed, still_guessed = set(self.unsettled), set(batch.unsettled)
        positions = {name: at for at, name in enumerate(batch.names)}
        for at, (name, old) in enumerate(zip(self.names, self.dtypes, strict=True)):
            if name in still_guessed or name not in positions:
                continue
            new = batch.dtypes[at if batch.names[at : at + 1] == [name] else positions[name]]
            are_categories = hasattr(old, "categories") and hasattr(new, "categories")
            if name in guessed or (are_categories and not (old.ordered or new.ordered)):
                dtypes[at] = new
            elif are_categories and old != new:
                raise TypeMismatchError(
                    f"{side} column {name!r}: its ordered categories differ from the earlier "
                    "batches'; give every batch the same dtype",
                    side,
                    name,
                )
        return self._replace(dtypes=dtypes, unsettled=sorted(guessed & still_guessed))
