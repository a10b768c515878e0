"""Pixels and text to vectors: checkpoints, conversion, runtimes and tokenising."""

import os

from searchlite.worker import NO_TELEMETRY

# OpenVINO reports home as it is imported, so this has to come before any module here.
os.environ.update(NO_TELEMETRY)
