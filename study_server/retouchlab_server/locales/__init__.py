"""Everything that a participant reads, in the study's language. The catalogues are the .po files beside this one."""

from retouchlab_server.locales.language import N_, Language, _, ngettext

__all__ = ["N_", "Language", "_", "ngettext"]
