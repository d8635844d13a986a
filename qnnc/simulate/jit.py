"""Compile loops with numba, and cache them in the user's cache folder if that can be written."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from qnnc.caching import cache_folder

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function, nogil: bool = False) -> Function:
    # By default numba caches inside the package, and it falls back to that where its folder cannot be written. It
    # reads the setting as it decorates, so other code's functions are not affected.
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    folder = users_folder if users_folder and os.access(users_folder, os.W_OK) else cache_folder()
    if folder is None:
        return cast(Function, numba.njit(nogil=nogil)(function))
    config.CACHE_DIR = str(folder)
    try:
        return cast(Function, numba.njit(cache=True, nogil=nogil)(function))
    finally:
        config.CACHE_DIR = users_folder
