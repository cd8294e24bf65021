"""Controls whose value is in the address, under `key`. Use these, and not Streamlit's own.

Each returns its value. With `show=False` it does so without being drawn. A value that the control
cannot take leaves the address. Other keywords go to Streamlit's widget.

    with right_column:
        d = controls.slider("Projected dimension (d)", 1, 20, "lesson_d", default=2)
        base = controls.select("Base", {"lda": "LDA", "qda": "QDA"}, "lesson_base")
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from drawing.parts import literal
from state import address, session

Option = TypeVar("Option")
Number = TypeVar("Number", int, float)
Also = Callable[[], Mapping[str, object]]


def _value(key: str, default: Any, parse: Callable[[str], Any], label: str = "") -> Any:
    """Read a control's value from the address, and drop it from there if it cannot be parsed."""
    if written := address.read(key):
        with suppress(ValueError, KeyError, OverflowError):
            return parse(written[-1])
        address.reject(key, label or key, written)
        address.write({key: None})
    return default


def _bound(key: str, value: Any, default: Any, options: object, also: Also = dict) -> dict:
    """Return the keywords with which a widget writes its changes to the address."""

    def changed(new: Any) -> None:
        address.write({**also(), key: None if new == default else new})

    return session.bind(key, value, changed, options)


def _one_of(
    widget: Callable[..., object],
    label: str,
    options: Mapping[Option, str] | Iterable[Option],
    key: str,
    default: Option | None = None,
    *,
    show: bool = True,
    also: Also = dict,
    **style: Any,
) -> Option:
    """Offer one of the `options`, which may map to titles. An address may give a title instead.

    Args:
        default: the first option, unless it is another of them.
        also: gives other controls' values, to be written with a change of this one.
    """
    titles = dict(options) if isinstance(options, Mapping) else {o: str(o) for o in options}
    default = default if default in titles else next(iter(titles))
    known = {title: option for option, title in titles.items()}
    known |= {address.as_text(option): option for option in titles}
    value = _value(key, default, known.__getitem__, label)
    if show:
        widget(label, titles, value, **_bound(key, value, default, titles, also), **style)
    return value


def _drop_down(label: str, titles: dict[Any, str], value: Any, **style: Any) -> None:
    st.selectbox(label, titles, list(titles).index(value), titles.__getitem__, **style)


def _buttons(label: str, titles: dict, value: Any, apart: bool = False, **style: Any) -> None:
    """Draw a button for each option. Buttons that stand `apart` can fill two lines."""
    style |= {"default": value, "required": True, "format_func": lambda key: literal(titles[key])}
    (st.pills if apart else st.segmented_control)(label, titles, **style)


def _in_range(
    widget: Callable[..., object],
    label: str,
    low: Number,
    high: Number,
    key: str,
    default: Number,
    show: bool = True,
    **style: Any,
) -> Number:
    """Offer any number from `low` to `high`, of their type."""

    def parse(text: str) -> Number:
        if not low <= (value := type(low)(text)) <= high:
            raise ValueError(text)
        return value

    value = _value(key, default, parse)
    if show:
        widget(label, low, high, value, **_bound(key, value, default, (low, high)), **style)
    return value


select = partial(_one_of, _drop_down)
segments = partial(_one_of, _buttons)
steps = partial(_one_of, st.select_slider)
slider = partial(_in_range, st.slider)
number = partial(_in_range, st.number_input)


def toggle(label: str, key: str, default: bool = False, *, show: bool = True, **style: Any) -> bool:
    value = _value(key, default, lambda text: {"true": True, "false": False}[text.lower()])
    if show:
        st.toggle(label, value, **_bound(key, value, default, None), **style)
    return value


def several(
    label: str, titles: Mapping[str, str], key: str, default: list[str], show: bool, **style: Any
) -> list[str]:
    """Offer any number of the options."""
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
