"""`toplevel`: the keys of a store, and the folder name of each. The names are stored data."""

import dataclasses
import re
from numbers import Integral
from typing import Any, TypeVar, dataclass_transform
from urllib.parse import unquote

from asofx._errors import OptionError, TypeMismatchError

T = TypeVar("T")
_TYPES: dict[object, type] = {str: str, "str": str, int: int, "int": int}
_MAX_NAME_BYTES = 255
# Besides what paths forbid: what readers take for a glob, a partition or a hidden folder.
_UNSAFE = r"^[._]|[%/\\*?\[\]{}=\x00-\x1f\x7f\ud800-\udfff]"


def _escape(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode(errors="surrogatepass"))


def folder_name(key: Any) -> str:
    """The fields, joined by hyphens. Different keys of a class have different names."""
    texts = [str(getattr(key, name)) for name in key._asofx_fields]
    unsafe = _UNSAFE if len(texts) == 1 else _UNSAFE + "|-"
    return "-".join(re.sub(unsafe, _escape, text) or "%" for text in texts)


def key_named(key_class: Any, name: str) -> Any:
    """The key whose folder has this name, or None."""
    kinds = key_class._asofx_fields
    texts = [name] if len(kinds) == 1 else name.split("-")
    try:
        key = key_class(
            **{
                field: kind("" if text == "%" else unquote(text, errors="surrogatepass"))
                for (field, kind), text in zip(kinds.items(), texts, strict=True)
            }
        )
    except ValueError:
        return None
    return key if folder_name(key) == name else None


def _check(key: Any) -> None:
    for name, kind in key._asofx_fields.items():
        value = getattr(key, name)
        if isinstance(value, bool) or not isinstance(value, Integral if kind is int else str):
            raise TypeMismatchError(f"the key's {name} must be {kind.__name__}, not {value!r}")
        # An enum's member is named by its value, whatever it prints as.
        object.__setattr__(key, name, str.__str__(value) if isinstance(value, str) else int(value))
    if len(folder_name(key).encode()) > _MAX_NAME_BYTES:
        raise OptionError(f"the key's folder name would have more than {_MAX_NAME_BYTES} bytes")


@dataclass_transform(frozen_default=True, order_default=True)
def toplevel(cls: type[T]) -> type[T]:
    """Makes a class of `str` and `int` fields the key of a `Store`: frozen, hashable and ordered.

    >>> @toplevel
    ... class Feed:
    ...     venue: str
    ...     year: int
    >>> str(Feed("../cme", 2024))
    '%2E.%2Fcme-2024'
    """
    own_check = getattr(cls, "__post_init__", lambda _: None)

    def check(key: Any) -> None:
        own_check(key)
        _check(key)

    keyed: Any = cls
    keyed.__post_init__ = check
    if "__str__" not in vars(cls):
        keyed.__str__ = folder_name
    fields = dataclasses.fields(dataclasses.dataclass(frozen=True, order=True)(keyed))
    if not fields or any(field.type not in _TYPES for field in fields):
        raise TypeMismatchError(f"{cls.__name__} needs one or more fields, each a str or an int")
    keyed._asofx_fields = {field.name: _TYPES[field.type] for field in fields}
    return cls
