"""Inference alone: pixels and text to vectors, through the towers and the heads."""

import os

from searchlite.worker import NO_TELEMETRY

# OpenVINO reports home as it is imported, so this has to come before any module here.
os.environ.update(NO_TELEMETRY)
