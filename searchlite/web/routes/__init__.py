"""The API, with a module for each resource."""
