"""A lesson's controls, and its setting as an address."""

from collections.abc import Mapping
from typing import Any

import controls
from navigation import open_button
from rpcore.lessons.lesson import Control
from rpcore.lessons.setting import Setting

_ADDRESS_KEYS = {"shuffle_labels": "shuffled"}


def draw_control(control: Control) -> Any:
    key, label, options, default = control
    if isinstance(options, Mapping):
        return controls.select(label, options, f"lesson_{key}", default)
    return controls.steps(label, options, f"lesson_{key}", default)


def address_of(setting: Setting) -> dict[str, object]:
    recipe, source = setting.recipe, setting.source
    return {
        "data": f"model {source}" if isinstance(source, int) else source,
        "n": setting.n,
        "p": setting.p,
        **{_ADDRESS_KEYS.get(name, name): value for name, value in setting.options.items()},
        "base": recipe.base,
        "projection": recipe.projection,
        "d": recipe.d,
        "B1": recipe.n_estimators,
        "B2": recipe.n_candidates,
        "scaling": recipe.preprocessing,
        "seed": setting.seed,
        **setting.view,
    }


def open_setting(label: str, setting: Setting) -> None:
    open_button(label, setting.page, address_of(setting))
