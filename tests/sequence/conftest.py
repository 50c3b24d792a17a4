import pytest

from songrec_sql import Recommender
from tests.sequence.reference import LOG


@pytest.fixture(scope="session")
def log_store(tmp_path_factory):
    return LOG.load(tmp_path_factory.mktemp("log"))


@pytest.fixture(scope="session")
def log(log_store):
    with Recommender.open(log_store) as recommender:
        yield recommender
