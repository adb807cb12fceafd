"""A real server, driven over LSP. Each function gives rows for `measure.table`."""

import contextlib
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from markdown_it import MarkdownIt

from atref.lsp.diagnostics import DEBOUNCE_SECONDS
from benchmarks import trees
from benchmarks.index_bench import list_file
from benchmarks.measure import Row, milliseconds, percentile, run_fzf
from lsp_client import Editor
from workspaces import touch, write

BARE = (sys.executable, str(Path(__file__).with_name("bare_server.py")))
BROKEN = "@no-such-file.md\n"
_KEYSTROKE_SECONDS = 0.12
_QUIET_SECONDS = 0.5


def completion_rows(root, paths, each=25):
    """Each request follows an edit, at the pace of someone typing."""
    texts, atref, memory = trees.keystrokes(paths, each), [], root / "CLAUDE.md"
    with _indexed(root) as editor:
        for text in texts:
            atref.append(milliseconds(editor.complete, memory, f"# Notes\n\nSee @{text}‸\n"))
            time.sleep(_KEYSTROKE_SECONDS)
    with list_file(paths) as file:
        fzf = [milliseconds(run_fzf, file, text) for text in texts]
    measure = f"completion round trip, p95, {len(paths):,} files, against fzf"
    return [Row(measure, percentile(atref, 95), percentile(fzf, 95), 0.25)]


def start_up_rows(root, size, runs=15):
    atref, bare = [], []
    for _ in range(runs):
        bare.append(_milliseconds_until(lambda editor: None, root, command=BARE))
        atref.append(_milliseconds_until(lambda editor: _diagnose(editor, root, BROKEN), root))
    measure = f"spawn to first diagnostics, {size}, against bare pygls to initialize"
    return [Row(measure, min(atref), min(bare), 1.25)]


def edit_rows(root, runs=40):
    imports = [f"docs/{word}.md" for word in trees.WORDS[:200]]
    text, parser = trees.memory_text(2000, imports), MarkdownIt()
    touch(root, *imports[5:])
    write(root, {"CLAUDE.md": text, ".git/HEAD": ""})
    time.sleep(2)  # atref does not trust the time of a file that is newer than this.
    atref, peer = [], []
    with _indexed(root) as editor:
        for count in range(runs):
            edited = text.replace("\n\n", f" {count}\n\n", 1)
            peer.append(milliseconds(parser.parse, edited))
            atref.append(milliseconds(_diagnose, editor, root, edited) - DEBOUNCE_SECONDS * 1000)
    measure = "edit to diagnostics less the debounce, 2,000 lines, against markdown-it-py"
    return [Row(measure, statistics.median(atref), statistics.median(peer), 1)]


def memory_rows(root, size):
    with contextlib.closing(Editor(root, command=BARE)) as bare, _indexed(root) as editor:
        editor.complete(root / "CLAUDE.md", "@index‸")
        atref, peer = (
            psutil.Process(each.process.pid).memory_info().rss / 2**20 for each in (editor, bare)
        )
    return [Row(f"server memory, {size}, against bare pygls", atref, peer, 2.5, unit="MiB")]


def long_life_rows(scratch, early=5_000, late=50_000):
    """Now and then the typist completes, hovers, and looks at a file of another project."""
    root, measured = scratch / "project", []
    trees.write_small_project(root)
    with _indexed(root) as editor:
        for count in range(1, late + 1):
            editor.show(root / "CLAUDE.md", f"{BROKEN}Edit {count}\n")
            if count % 50 == 0:
                editor.complete(root / "CLAUDE.md", f"{BROKEN}@{count}‸")
                editor.hover(root / "CLAUDE.md", f"@no-such‸-file.md\n{count}")
                editor.findings(root / "CLAUDE.md")
            if count % (early // 10) == 0:
                write(other := scratch / f"other-{count}", {"CLAUDE.md": BROKEN})
                _diagnose(editor, other, BROKEN)
                editor.complete(other / "CLAUDE.md", f"{BROKEN}@a‸")
                editor.hide(other / "CLAUDE.md")
            if count in (early, late):
                process = _settle(editor)
                memory = process.memory_info().rss / 2**20
                measured.append((memory, process.num_threads(), _descriptors(process)))
    kinds = ("memory", 1.05, "MiB"), ("threads", 1.1, ""), ("descriptors", 1.1, "")
    return [
        Row(f"{name} after {late:,} edits, against {early:,}", after, before, target, unit)
        for (name, target, unit), before, after in zip(kinds, *measured, strict=True)
    ]


def churn_rows(root, size, files=100_000, seconds=5, pace=0.05):
    """The server's processor time while another program writes twenty times a second."""
    flat = root.with_name("flat")
    write(flat, {"pkg/CLAUDE.md": "@../data/gone.md\n", ".git/HEAD": ""})
    touch(flat, *(f"data/{number}.txt" for number in range(files)))
    cases = [
        (f"new files in a folder of {files:,}", flat, "data/new-{}.txt"),
        (f"appending to an ignored log, {size}", root, "churn.log"),
    ]
    for description, folder, name in cases:
        with _indexed(folder) as editor:
            process, started = psutil.Process(editor.process.pid), time.perf_counter()
            before = sum(process.cpu_times()[:2])
            for number in range(round(seconds / pace)):
                with open(folder / name.format(number), "a") as file:
                    file.write("A line.\n")
                time.sleep(pace)
            used, passed = sum(process.cpu_times()[:2]) - before, time.perf_counter() - started
        yield Row(
            f"processor time, {description}, against the clock", used * 1000, passed * 1000, 0.1
        )
    (root / "churn.log").unlink()


def _descriptors(process):
    return process.num_handles() if psutil.WINDOWS else process.num_fds()


def responsiveness_notes(root, paths, switched=10_000):
    """Figures that have no peer."""
    memory = root / "CLAUDE.md"
    _make_branch(root, paths[:switched])
    with contextlib.closing(Editor(root)) as editor:
        _diagnose(editor, root, BROKEN)
        waits = []
        while not editor.indexed_folders():
            waits.append(milliseconds(editor.hover, memory, "@no-such‸-file.md\n"))
            time.sleep(0.01)
        yield f"While indexing, the slowest of {len(waits)} hovers took {max(waits):.0f} ms."

        process = _settle(editor)
        before = sum(process.cpu_times()[:2])
        time.sleep(10)
        used = (sum(process.cpu_times()[:2]) - before) * 1000
        yield f"Idle for 10 s, the server used {used:.0f} ms of CPU."

        last = f"{paths[switched - 1]}.moved.md"
        _diagnose(editor, root, f"@{last}\n")
        waits, git = [], subprocess.Popen(["git", "checkout", "--quiet", "other"], cwd=root)
        while git.poll() is None:
            waits.append(milliseconds(editor.complete, root / "a.prompt", "@index‸"))
            time.sleep(_KEYSTROKE_SECONDS)
        ended = time.perf_counter()
        while editor.rules(memory) or not _offers(editor, root, last):
            waits.append(milliseconds(editor.complete, root / "a.prompt", "@index‸"))
            if time.perf_counter() > ended + 30:
                raise SystemExit("The server is stale after a switch of branches.")
        yield (
            f"A switch of branches that renames {switched:,} files showed in completion and"
            f" diagnostics {time.perf_counter() - ended:.1f} s after git ended. The slowest"
            f" completion meanwhile took {max(waits):.0f} ms."
        )


def _offers(editor, root, path):
    items = editor.complete(root / "a.prompt", f"@{path.partition('/')[2]}‸")
    return any(item["label"] == path for item in items)


def _make_branch(root, paths):
    def git(*arguments, text=None):
        identity = [
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.com",
            "-c",
            "gc.auto=0",
        ]
        subprocess.run(["git", *identity, *arguments], cwd=root, input=text, text=True, check=True)

    git("checkout", "--quiet", "-b", "other")
    write(root, {f"{path}.moved.md": "Moved.\n" for path in paths})
    for branch, suffix in (("other", ".moved.md"), ("first", "")):
        if not suffix:
            git("switch", "--quiet", "--orphan", branch)
        git("update-index", "--add", "--stdin", text="".join(f"{p}{suffix}\n" for p in paths))
        git("commit", "--quiet", "--message", branch)


@contextlib.contextmanager
def _indexed(root):
    with contextlib.closing(Editor(root)) as editor:
        _diagnose(editor, root, BROKEN)
        _settle(editor)
        yield editor


def _settle(editor):
    editor.wait(editor.indexed_folders)
    process = psutil.Process(editor.process.pid)
    while process.cpu_percent(_QUIET_SECONDS):
        pass
    return process


def _diagnose(editor, root, text):
    editor.show(root / "CLAUDE.md", text)
    assert editor.findings(root / "CLAUDE.md")


def _milliseconds_until(action, root, **options):
    started = time.perf_counter()
    with contextlib.closing(Editor(root, **options)) as editor:
        action(editor)
        return (time.perf_counter() - started) * 1000
