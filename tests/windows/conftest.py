import os

collect_ignore_glob = [] if os.name == "nt" else ["test_*.py"]
