"""The ways of fine-tuning that are compared."""

from typing import Any

from screeners.adapters.settings import CONFIGURATIONS

EVERY_LAYER = 99
METHODS: dict[str, dict[str, Any]] = {
    **{f"{name.capitalize()} fusion": {"configuration": name} for name in CONFIGURATIONS},
    **{
        f"{name.capitalize()} fusion in every layer": {"configuration": name, "layers": EVERY_LAYER}
        for name in CONFIGURATIONS
    },
    "No knowledge adapters": {"method": "adapter", "configuration": "houlsby"},
    "Full fine-tuning": {"method": "full"},
}
