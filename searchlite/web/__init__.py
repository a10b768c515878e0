"""The local web page: a thin layer over Library."""
