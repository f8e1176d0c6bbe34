"""Imports bookmarks, whose first line is a URL. Links to parts of one page are one bookmark."""

from urllib.parse import urlsplit


def identify(document: str) -> str:
    url = urlsplit(document.partition("\n")[0].strip())
    return url._replace(netloc=url.netloc.lower(), fragment="").geturl() if url.netloc else ""
