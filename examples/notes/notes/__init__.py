"""A small notes search service."""
