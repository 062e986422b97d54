"""In a clone, this stands for `docs`. The wheel and the bundle hold that folder under this name."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1] / "docs")]
