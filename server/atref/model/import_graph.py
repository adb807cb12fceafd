"""Which nested memory file brings in which file."""

from collections.abc import Iterable

from atref.model.documents import Document
from atref.model.memory_document import MemoryDocument


def import_graph(documents: Iterable[Document]) -> dict[str, str]:
    """For each real path among a survey's documents, the nested memory file that loads it."""
    return {
        each.file.real: each.file.root.path
        for each in documents
        if isinstance(each, MemoryDocument) and each.is_read and each.memory.launch
    }
