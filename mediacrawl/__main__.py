import sys

from mediacrawl.cli import main

sys.exit(main())
