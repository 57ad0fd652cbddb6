"""A study's folder: making and opening it, its texts and photos, its backups, and removing people's data from it."""

from retouchlab_server.study.opening import SETTINGS_FILE, Study, is_study

__all__ = ["SETTINGS_FILE", "Study", "is_study"]
