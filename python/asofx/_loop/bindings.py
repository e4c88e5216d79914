"""The state that a loop saves for its user, and how it goes back in place."""

import io
import pickle
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence, MutableSet
from typing import Any

import numpy as np

from asofx._errors import Error, OptionError, TypeMismatchError
from asofx._merger import AsofMerger

_CONTAINERS = (MutableMapping, MutableSet, MutableSequence, np.ndarray)


def _state_of(whole: Any) -> Any:
    if isinstance(whole, _CONTAINERS):
        return whole
    if hasattr(whole, "__setstate__"):
        return whole.__getstate__()
    if hasattr(whole, "__dict__") and not isinstance(whole.__getstate__(), tuple):
        return vars(whole)
    raise TypeMismatchError(
        f"a {type(whole).__name__} cannot be restored in place; keep it in a dict, or bind the "
        "attributes that hold the state"
    )


def _put_back(whole: Any, state: Any) -> None:
    if isinstance(whole, np.ndarray):
        if (whole.shape, whole.dtype) != (state.shape, state.dtype):
            raise Error(f"the saved array is {state.dtype} of shape {state.shape}, unlike this one")
        whole[...] = state
    elif isinstance(whole, MutableSequence):
        whole.clear()
        whole.extend(state)
    elif isinstance(whole, MutableSet):
        whole.clear()
        whole |= state
    elif isinstance(whole, MutableMapping):
        whole.clear()
        whole.update(state)
    elif hasattr(whole, "__setstate__"):
        whole.__setstate__(state)
    else:
        _put_back(vars(whole), state)


class _Pickler(pickle.Pickler):
    """Notes the mergers that it meets, however deep they lie."""

    def __init__(self, file: io.BytesIO, mergers: list[AsofMerger]) -> None:
        super().__init__(file, 5)
        self._mergers = mergers

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, AsofMerger):
            self._mergers.append(obj)
        return NotImplemented


class Binding:
    """Objects that are restored in place, or the attributes of an `owner` that are set again."""

    def __init__(
        self,
        name: str,
        wholes: Mapping[str, Any],
        owner: Any = None,
        attributes: Iterable[str] = (),
    ) -> None:
        self.name = name
        self._wholes = dict(wholes)
        self._owner = owner
        self._attributes = list(attributes)
        for attribute in self._attributes:
            if not hasattr(owner, attribute):
                raise OptionError(f"the {type(owner).__name__} has no attribute {attribute!r}")
        self.mergers: list[AsofMerger] = []
        """Those in the state, as of the last `save`."""
        self.initial = self.save()

    def save(self) -> bytes:
        state = {name: _state_of(whole) for name, whole in self._wholes.items()}
        state |= {name: getattr(self._owner, name) for name in self._attributes}
        bound = (self._owner, *self._wholes.values())
        self.mergers = [each for each in bound if isinstance(each, AsofMerger)]
        saved = io.BytesIO()
        try:
            _Pickler(saved, self.mergers).dump(state)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise TypeMismatchError(f"the state of {self.name} does not pickle: {error}") from None
        return saved.getvalue()

    def restore(self, saved: bytes) -> None:
        state = pickle.loads(saved)
        if set(state) != {*self._wholes, *self._attributes}:
            raise Error(
                f"the state file has {sorted(state)} for {self.name}, but "
                f"{sorted([*self._wholes, *self._attributes])} are bound"
            )
        for name, whole in self._wholes.items():
            _put_back(whole, state[name])
        for name in self._attributes:
            setattr(self._owner, name, state[name])
