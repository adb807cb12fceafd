# What `launch` does, for Windows without Git Bash. Always exits with 0.
$ErrorActionPreference = 'SilentlyContinue'
[Environment]::CurrentDirectory = $PSScriptRoot
Set-Location -LiteralPath $PSScriptRoot

$atref = @(
    Get-Content -LiteralPath program -Encoding UTF8 -TotalCount 1
    (Get-Command atref -CommandType Application).Source
    Join-Path $HOME .local/bin/atref.exe
) | Where-Object { $_ -and (Test-Path -LiteralPath $_ -PathType Leaf) } | Select-Object -First 1

$data = $env:CLAUDE_PLUGIN_DATA
if (-not $data) { $data = Join-Path $HOME .local/state/atref }
$told = Join-Path $data "told-$env:CLAUDE_CODE_ENTRYPOINT"

# atref reads the event from the inherited input, as a pipe of PowerShell's would re-encode it.
$global:LASTEXITCODE = 1
if ($atref) { $answer = & $atref hook 2>$null }
if ($LASTEXITCODE -eq 0) {
    Remove-Item -LiteralPath $told
    $answer
} elseif (New-Item -ItemType Directory -Path $told) {
    Get-Content -LiteralPath missing.json
}
exit 0
