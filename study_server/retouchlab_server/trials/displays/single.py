"""One image. Of a pair, it is the after photo."""

from retouchlab_server.trials.display import Display


class Single(Display):
    images = 1


PLUGIN = Single
