"""`python -m eggfold`."""

import sys

from eggfold.cli import main

sys.exit(main())
