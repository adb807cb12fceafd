"""What is kept of a resource that was read."""

from mcp.types import BlobResourceContents, ReadResourceResult, TextResourceContents

from atref.resources.limits import MAX_LABEL_CHARACTERS, MAX_PREVIEW_CHARACTERS
from atref.resources.types import Content


def preview(result: ReadResourceResult) -> Content:
    """A resource may come in several parts: their sizes add up and their texts are joined."""
    parts = result.contents
    texts = [part for part in parts if isinstance(part, TextResourceContents)]
    blobs = [part for part in parts if isinstance(part, BlobResourceContents)]
    size = sum(len(part.text.encode()) for part in texts)
    size += sum(len(part.blob.rstrip("=")) * 3 // 4 for part in blobs)
    shown = texts or blobs
    mime_type = (shown[0].mime_type or "")[:MAX_LABEL_CHARACTERS] if shown else ""
    if blobs and not texts:
        return Content(mime_type, size)
    text = "\n".join(part.text for part in texts)
    is_truncated = len(text) > MAX_PREVIEW_CHARACTERS or bool(blobs)
    return Content(mime_type, size, text[:MAX_PREVIEW_CHARACTERS], is_truncated)
