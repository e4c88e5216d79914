"""Python values as the note of a checkpoint: JSON, in which a list is a tag and its arguments.

Reading one runs no code that it names, unless the caller allows pickles.
"""

import base64
import datetime
import decimal
import json
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from asofx._errors import CheckpointError

# A tag, and the arguments from which that tag's maker gives the value again.
Form = tuple[Any, ...]

_MAKERS: dict[str, Callable[..., Any]] = {
    "list": lambda *items: list(items),
    "tuple": lambda *items: items,
    "dict": lambda *items: dict(zip(items[::2], items[1::2], strict=True)),
    "bytes": base64.b64decode,
    "date": datetime.date.fromordinal,
    "decimal": decimal.Decimal,
    "dtype": np.dtype,
    "objects": lambda *items: np.fromiter(items, object, len(items)),
    "array": lambda dtype, data: np.frombuffer(data, dtype).copy(),
    "scalar": lambda array: array[0],
}


def _is_plain(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biufcmMSU"


def _builtin_form(value: Any) -> Form | None:
    kind = type(value)
    if kind in {list, tuple}:
        return kind.__name__, *value
    if kind is dict:
        return "dict", *(each for pair in value.items() for each in pair)
    if kind is bytes:
        return "bytes", base64.b64encode(value).decode()
    if kind is datetime.date:
        return "date", value.toordinal()
    return ("decimal", str(value)) if kind is decimal.Decimal else None


def _numpy_form(value: Any) -> Form | None:
    if isinstance(value, np.dtype) and (_is_plain(value) or value.kind == "O"):
        return "dtype", value.str
    if isinstance(value, np.generic) and _is_plain(value.dtype):
        return "scalar", np.array([value])
    if type(value) is not np.ndarray or value.ndim != 1:
        return None
    if value.dtype.kind == "O":
        return "objects", *value
    return ("array", value.dtype, value.tobytes()) if _is_plain(value.dtype) else None


def _encode(value: Any) -> Any:
    if value is None or type(value) in {str, int, float, bool}:
        return value
    form = _builtin_form(value) or _numpy_form(value)
    if form is None and "pandas" in sys.modules:
        from asofx._pandas import forms

        form = forms.form_of(value)
    tag, *arguments = form or ("pickle", pickle.dumps(value, 5))
    return [tag, *map(_encode, arguments)]


def dumps(value: Any) -> bytes:
    return json.dumps(_encode(value), separators=(",", ":")).encode()


def loads(note: bytes, *, allow_pickle: bool) -> Any:
    """Call it while `reading`."""

    def decode(node: Any) -> Any:
        if not isinstance(node, list):
            return node
        tag, arguments = node[0], map(decode, node[1:])
        if tag in _MAKERS:
            return _MAKERS[tag](*arguments)
        if tag != "pickle":
            from asofx._pandas import forms

            return forms.MAKERS[tag](*arguments)
        if not allow_pickle:
            raise CheckpointError(
                "the checkpoint holds pickled objects, which can run any code; pass "
                "allow_pickle=True if you trust its source"
            )
        return pickle.loads(*arguments)

    return decode(json.loads(note))


@contextmanager
def reading() -> Iterator[None]:
    """Blames the checkpoint for whatever its note makes go wrong."""
    try:
        yield
    except (CheckpointError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise CheckpointError(f"the checkpoint's note is damaged: {error!r}") from error


def to_bytes(checkpoint: object) -> bytes:
    if not isinstance(checkpoint, (bytes, bytearray, memoryview)):
        raise CheckpointError(
            f"a {type(checkpoint).__name__} is not an asofx checkpoint; give the bytes that "
            "save() returned"
        )
    return bytes(checkpoint)
