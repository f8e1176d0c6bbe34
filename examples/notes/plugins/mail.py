"""Imports mail. A message is the same message wherever its Message-ID appears."""

from email import message_from_string, policy


def identify(document: str) -> str:
    return str(message_from_string(document, policy=policy.default).get("Message-ID", "")).strip()
