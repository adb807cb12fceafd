import sys

from atref.cli.main import main

sys.exit(main())
