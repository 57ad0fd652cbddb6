"""Two images at once: a reference beside its test, or two items to compare. The first is on the left."""

from retouchlab_server.trials.display import Display


class SideBySide(Display):
    images = 2
    settings = ("first_image", "label_images", "image_labels")


PLUGIN = SideBySide
