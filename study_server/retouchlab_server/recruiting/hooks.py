"""The former home of these functions, until their callers have moved."""

from retouchlab_server.recruiting.erasure import before_destroying_ids, before_erasing
from retouchlab_server.recruiting.pausing import change_state

__all__ = ["before_destroying_ids", "before_erasing", "change_state"]
