// Runs one of fsu's programs from the npm package for this platform.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const oldestNode = 26;

export function launch(program) {
  // npm only warns about the "engines" field.
  if (Number.parseInt(process.versions.node) < oldestNode) {
    fail(program, `this launcher needs Node.js ${oldestNode}, and this is ${process.version}`);
  }
  const path = locate(program);
  const args = process.argv.slice(2);
  if (process.platform !== "win32") {
    // The program takes this process's place, so signals reach it and Node's memory is freed.
    process.execve(path, [program, ...args]);
  }
  // The console sends Ctrl-C to the program too, which may have a change to finish first.
  process.on("SIGINT", () => {});
  const { status, error } = spawnSync(path, args, { stdio: "inherit" });
  if (error) {
    fail(program, error.message);
  }
  process.exit(status ?? 2);
}

function locate(program) {
  const name = `fsu-${process.platform}-${process.arch}`;
  const suffix = process.platform === "win32" ? ".exe" : "";
  try {
    return fileURLToPath(import.meta.resolve(`${name}/bin/${program}${suffix}`));
  } catch {
    fail(program, `the package ${name}, which holds the program, is not installed beside the package fsu`);
  }
}

// Status 1 would mean "no match" to a caller of fsu-grep.
function fail(program, reason) {
  console.error(`${program}: ${reason}`);
  process.exit(2);
}
