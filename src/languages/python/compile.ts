import { capture } from '../../system/process.ts';

// A warning counts, since `filterwarnings = error` turns it into a failed import.
const CHECK = `
import json, sys, warnings
warnings.simplefilter("error")
def verdict(path):
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
    except Exception as error:
        return "does not compile cleanly (%s)" % error
    return ""
json.dump([verdict(path) for path in json.loads(sys.stdin.buffer.read())], sys.stdout)
`;

/** Compiles files, without running them, in the Python that the tests use. */
export async function compilePython(
  interpreter: string | undefined,
  root: string,
  paths: string[],
): Promise<string[] | undefined> {
  const argv = [interpreter ?? 'python3', '-I', '-S', '-c', CHECK];
  const { status, stdout } = await capture({ argv, cwd: root }, JSON.stringify(paths));
  return status === 0 ? (JSON.parse(stdout.toString()) as string[]) : undefined;
}
