from petcore.study.request import make_request
from petcore.study.storage.writer import open_writer


def writer_for(path, *data, **options):
    """A study that is ready to be run, with the options of `run_study`."""
    return open_writer(path, make_request(path, data, **options))
