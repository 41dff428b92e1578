# `make docs` writes this from base/version.h.
__version__ = "0.2.0"
