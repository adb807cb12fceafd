"""The pygls glue. The only importer of pygls and lsprotocol."""
