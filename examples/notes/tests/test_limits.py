from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from notes.limits import RateLimit
from notes.server import NotesServer
from tests.prerequisites import prerequisite

pytestmark = pytest.mark.rate_limit


@pytest.fixture
def redis_url() -> str:
    """An empty Redis database."""
    url = prerequisite("NOTES_REDIS_URL")
    RateLimit(url, requests=1, seconds=1).redis.flushdb()
    return url


@pytest.mark.contract("limit_is_shared")
def test_servers_that_count_at_once_allow_exactly_the_limit(redis_url: str) -> None:
    limits = [RateLimit(redis_url, requests=25, seconds=60) for _ in range(4)]

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda limit: limit.allows("ada"), limits * 25))

    assert answers.count(True) == 25
    assert limits[0].allows("grace")


@pytest.mark.contract("limit_is_shared")
def test_the_server_refuses_a_request_over_the_limit(redis_url: str, server: NotesServer) -> None:
    server.allows = RateLimit(redis_url, requests=1, seconds=60).allows
    url = f"http://127.0.0.1:{server.server_port}/search?q=tea"
    request = Request(url, headers={"Authorization": f"Bearer {server.token}"})

    urlopen(request).close()
    with pytest.raises(HTTPError) as refusal:
        urlopen(request)

    with refusal.value as response:
        assert response.status == HTTPStatus.TOO_MANY_REQUESTS


@pytest.mark.contract("limit_ends")
def test_refused_requests_do_not_prolong_the_wait(redis_url: str) -> None:
    limit = RateLimit(redis_url, requests=1, seconds=600)
    assert limit.allows("ada")
    redis = limit.redis
    [key] = redis.keys()
    assert redis.expire(key, 60, lt=True)

    assert not limit.allows("ada")
    assert 0 < redis.ttl(key) <= 60

    redis.expire(key, 0)
    assert limit.allows("ada")
