"""Hands Python and pytest code that was compiled ahead, where they are about to compile the same source.

They then write __pycache__ as they do in CI. Entries are named by their source, so none can be out of date.
"""

import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash

FOLDER = f"{sys.prefix}/.bytecode"
PASS_HOOK = "enable_assertion_pass_hook"


def entry_of(compiler: str, path: str, source: bytes) -> str:
    key = f"{sys.implementation.cache_tag} {sys.flags.optimize} {compiler} {path}\0"
    return source_hash(os.fsencode(key) + source).hex()


def name_of_rewriter(rewrite) -> str:
    """A pytest that is itself being edited keeps its version."""
    with open(rewrite.__file__, "rb") as source:
        return rewrite.PYC_TAIL + source_hash(source.read()).hex()


def load(compiler: str, path: str, source: bytes):
    try:
        with open(f"{FOLDER}/{entry_of(compiler, path, source)}", "rb") as entry:
            return marshal.loads(entry.read())
    except OSError:
        return None


def serve() -> None:
    """Call it in a process that has imported pytest."""
    # These options change what the compiler makes.
    if any(name != "faulthandler" for name in sys._xoptions) or "PYTHONNODEBUGRANGES" in os.environ:
        return
    compile_module = SourceFileLoader.source_to_code

    def source_to_code(self, data, path, *more, **options):
        __tracebackhide__ = True
        code = isinstance(data, bytes) and not options and load("python", path, data)
        return code or compile_module(self, data, path, *more, **options)

    SourceFileLoader.source_to_code = source_to_code
    serve_pytest(sys.modules.get("_pytest.assertion.rewrite"))


def serve_pytest(rewrite) -> None:
    """These names are private to pytest. Without them, it does this work itself."""
    if not all(
        hasattr(rewrite, name) for name in ("_rewrite_test", "rewrite_asserts", "AssertionRewriter", "PYC_TAIL")
    ):
        return
    rewrite_test = rewrite._rewrite_test
    compiler = name_of_rewriter(rewrite)

    def rewriter():
        return rewrite.rewrite_asserts, rewrite.AssertionRewriter, dict(vars(rewrite.AssertionRewriter))

    original = rewriter()

    def _rewrite_test(file, config, *more, **options):
        __tracebackhide__ = True
        # A plugin may have changed how asserts are rewritten.
        if rewriter() == original and config and not (more or options or config.getini(PASS_HOOK)):
            status = os.stat(file)
            with open(file, "rb") as source:
                entry = load(compiler, str(file), source.read())
            if entry:
                stamp, code = entry
                return stamp or status, code
        return rewrite_test(file, config, *more, **options)

    rewrite._rewrite_test = _rewrite_test
