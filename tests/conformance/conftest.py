import sys
from pathlib import Path

# The scripts here import each other by their bare names.
sys.path.insert(0, str(Path(__file__).parent))
