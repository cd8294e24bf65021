import sys

from rpcore.cli import main

sys.exit(main())
