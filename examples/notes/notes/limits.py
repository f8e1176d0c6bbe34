"""A limit on requests that several servers share, counted in Redis."""


class RateLimit:
    def __init__(self, url: str, requests: int, seconds: int) -> None:
        # Only those who set a limit need the package.
        from redis import Redis

        self.redis = Redis.from_url(url)
        self.requests = requests
        self.seconds = seconds

    def allows(self, client: str) -> bool:
        """Counts one request. A client's period starts with its first."""
        key = f"notes:requests:{client}"
        # One transaction, so that no count is left without an end. NX needs Redis 7.
        count, _ = self.redis.pipeline().incr(key).expire(key, self.seconds, nx=True).execute()
        return count <= self.requests
