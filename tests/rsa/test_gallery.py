import pytest
from gallery import SOURCES, largest_error


@pytest.mark.parametrize("name", SOURCES)
def test_published_models(name):
    assert largest_error(name) < 1e-9
    assert len(SOURCES[name].splitlines()) <= 25
