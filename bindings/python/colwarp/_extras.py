"""Optional packages."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def importing(extra: str) -> Iterator[None]:
    """Name the extra to install if an import inside fails."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{error}; install it with: pip install 'colwarp[{extra}]'") from error
