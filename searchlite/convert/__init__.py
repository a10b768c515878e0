"""From a checkpoint to towers that run here: download, layouts, the int8 recipe and its cache."""

import searchlite.model  # noqa: F401  (which turns telemetry off before OpenVINO is imported)
