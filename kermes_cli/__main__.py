"""The entry point of `python -m kermes_cli`, and of `python kermes_cli` in a checkout."""

import sys
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parent.parent)

from kermes_cli.main import main

sys.exit(main())
