"""Sends each file's findings to the editor, when they have changed."""

from collections.abc import Container

from lsprotocol import types

from atref.lsp.addresses import Positions
from atref.lsp.server import Server
from atref.rules.finding import Finding

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def as_diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    return types.Diagnostic(
        range=positions.range(finding.start, finding.end),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule.name,
        source="atref",
    )


class Publisher:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._shown: dict[str, list[types.Diagnostic]] = {}

    def publish(self, path: str, text: str, findings: list[Finding], is_owed: bool = False) -> None:
        """With `is_owed`, even if they are the same as the last."""
        server = self._server
        positions = server.positions(text if findings else "")
        diagnostics = [as_diagnostic(finding, positions) for finding in findings]
        if diagnostics == self._shown.get(path, []) and not is_owed:
            return
        self._shown[path] = diagnostics
        if not diagnostics:
            del self._shown[path]
        buffer = server.files.buffers.get(path)
        version = buffer.version if buffer else None
        params = types.PublishDiagnosticsParams(server.addresses.uri(path), diagnostics, version)
        server.text_document_publish_diagnostics(params)

    def keep_only(self, paths: Container[str]) -> None:
        for path in [each for each in self._shown if each not in paths]:
            self.publish(path, "", [])
