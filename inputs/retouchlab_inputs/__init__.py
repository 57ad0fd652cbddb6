"""The one table reader, the one image reader, and the error that users see."""

from retouchlab_inputs.errors import InputError

__all__ = ["InputError"]
