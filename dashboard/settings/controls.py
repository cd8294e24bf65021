"""Controls whose value is in the address, under `key`. Use these, and not Streamlit's `bind`.

Each returns its value. With `show=False` it does so without being drawn. A value that the control
cannot take leaves the address. Other keywords go to Streamlit's widget.

    with right_column:
        d = controls.slider("Projected dimension (d)", 1, 20, "lesson_d", default=2)
        base = controls.select("Base", {"lda": "LDA", "qda": "QDA"}, "lesson_base")
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st

from drawing.parts import literal
from state import address, session

Option = TypeVar("Option")
Number = TypeVar("Number", int, float)
Options = Mapping[Option, str] | Iterable[Option]
Also = Callable[[], Mapping[str, object]]


def _value(key: str, default: Any, parse: Callable[[str], Any], label: str = "") -> Any:
    if written := address.read(key):
        with suppress(ValueError, KeyError, OverflowError):
            return parse(written[-1])
        address.reject(key, label or key, written)
        address.write({key: None})
    return default


def _bound(
    key: str, value: Any, default: Any, options: object, also: Also = dict
) -> dict[str, Any]:
    def changed(new: Any) -> None:
        address.write({**also(), key: None if new == default else new})

    return session.bind(key, value, changed, options)


def _chosen(
    label: str, options: Options, key: str, default: Any
) -> tuple[dict[Any, str], Any, Any]:
    """The options' titles, the default and the value. An address may give a title instead."""
    titles = dict(options) if isinstance(options, Mapping) else {o: str(o) for o in options}
    default = default if default in titles else next(iter(titles))
    known = {title: option for option, title in titles.items()}
    known |= {address.as_text(option): option for option in titles}
    return titles, default, _value(key, default, known.__getitem__, label)


def select(
    label: str,
    options: Options[Option],
    key: str,
    default: Option | None = None,
    *,
    show: bool = True,
    also: Also = dict,
    **style: Any,
) -> Option:
    """A drop-down list. `options` may map to titles, and the first is the default's default.

    Args:
        also: gives other controls' values, to be written with a change of this one.
    """
    titles, default, value = _chosen(label, options, key, default)
    if show:
        bound = _bound(key, value, default, titles, also)
        st.selectbox(label, titles, list(titles).index(value), titles.__getitem__, **bound, **style)
    return value


def segments(
    label: str,
    options: Options[Option],
    key: str,
    default: Option | None = None,
    *,
    show: bool = True,
    also: Also = dict,
    apart: bool = False,
    **style: Any,
) -> Option:
    """As `select`, with a button for each option. Buttons that stand `apart` can fill two lines."""
    titles, default, value = _chosen(label, options, key, default)
    if show:
        style |= _bound(key, value, default, titles, also)
        (st.pills if apart else st.segmented_control)(
            label,
            titles,
            default=value,
            required=True,
            format_func=lambda option: literal(titles[option]),
            **style,
        )
    return value


def steps(
    label: str, options: Sequence[Any], key: str, default: Any, *, show: bool = True, **style: Any
) -> Any:
    """A slider that stops at these options."""
    titles, default, value = _chosen(label, options, key, default)
    if show:
        st.select_slider(label, list(titles), value, **_bound(key, value, default, titles), **style)
    return value


def _in_range(low: Number, high: Number, key: str, default: Number) -> Number:
    def parse(text: str) -> Number:
        if not low <= (value := type(low)(text)) <= high:
            raise ValueError(text)
        return value

    return _value(key, default, parse)


def slider(
    label: str,
    low: Number,
    high: Number,
    key: str,
    default: Number,
    *,
    show: bool = True,
    **style: Any,
) -> Number:
    value = _in_range(low, high, key, default)
    if show:
        st.slider(label, low, high, value, **_bound(key, value, default, (low, high)), **style)
    return value


def number(
    label: str,
    low: Number,
    high: Number,
    key: str,
    default: Number,
    *,
    show: bool = True,
    **style: Any,
) -> Number:
    value = _in_range(low, high, key, default)
    if show:
        st.number_input(
            label, low, high, value, **_bound(key, value, default, (low, high)), **style
        )
    return value


def toggle(label: str, key: str, default: bool = False, *, show: bool = True, **style: Any) -> bool:
    value = _value(key, default, lambda text: {"true": True, "false": False}[text.lower()])
    if show:
        st.toggle(label, value, **_bound(key, value, default, None), **style)
    return value


def several(
    label: str,
    titles: Mapping[str, str],
    key: str,
    default: list[str],
    *,
    show: bool = True,
    **style: Any,
) -> list[str]:
    written = address.read(key)
    value = default if written is None else [name for name in written if name in titles]
    if absent := [name for name in written or () if name and name not in titles]:
        address.reject(key, label, absent)
        address.write({key: value or None})
        value = value or default
    if show:
        bound = _bound(key, value, default, titles)
        st.multiselect(label, titles, value, titles.__getitem__, select_all=False, **bound, **style)
    return value
