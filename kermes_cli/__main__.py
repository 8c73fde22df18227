"""The entry point of `python -m kermes_cli`, and of the toolkit's launchers."""

import sys
from pathlib import Path

if not __package__:
    sys.path.append(str(Path(__file__).parent.parent))

from kermes_cli.main import main

sys.exit(main())
