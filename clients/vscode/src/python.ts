// Finding a Python that is new enough for the server.
import {
  isWindows,
  type Program,
  programFromSetting,
  programsOnPath,
  run,
  SettingError,
} from "./programs";

const NAMES = isWindows
  ? ["py", "python", "python3"]
  : ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_NEW_ENOUGH = "import sys; print(sys.version_info >= (3, 11))";
const PATIENCE_MS = 15_000;

export function isolated(python: string): Program {
  return { command: python, args: ["-I"] };
}

export async function findPython(): Promise<Program> {
  const chosen = programFromSetting("pythonPath");
  for (const python of (chosen ? [chosen] : NAMES.flatMap(programsOnPath)).map(isolated)) {
    const asking = run(python, ["-c", IS_NEW_ENOUGH], AbortSignal.timeout(PATIENCE_MS));
    if ((await asking.catch(() => "")).trim() === "True") {
      return python;
    }
  }
  throw new SettingError(
    "pythonPath",
    chosen
      ? `atref needs Python 3.11 or later, which ${chosen} is not. Change atref.pythonPath.`
      : "atref needs Python 3.11 or later, and found none on PATH. Install one, or set atref.pythonPath.",
  );
}
