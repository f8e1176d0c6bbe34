import os

import pytest


def prerequisite(variable: str) -> str:
    """Unset means "I do not have it" and skips. Empty means that provisioning went wrong, and fails."""
    value = os.environ.get(variable)
    if value is None:
        pytest.skip(f"{variable} is not set")
    if not value.strip():
        pytest.fail(f"{variable} is empty")
    return value
