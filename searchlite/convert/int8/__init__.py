"""The int8 recipe: towers rebuilt as OpenVINO graphs whose large products run on integers."""
