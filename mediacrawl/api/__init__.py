"""The application layer: all that the commands and the web page may use.

`runs` fills an output folder, and `folder` reads and steers one. Neither is imported here, to keep `--help` quick.
"""

from mediacrawl.dataset import VIEWS

__all__ = ["VIEWS"]
