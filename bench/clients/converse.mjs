// Runs one client against the mock model, with fsu-mcp as its server.

import { execFile } from "node:child_process";
import { mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

import { startModel } from "./model.mjs";

// A run takes a few seconds on an idle machine.
const timeout = 180_000;

async function writeFiles(files) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
}

// converse has the model make calls through client, in a project that holds
// files, all under the directory scratch. It returns what the model saw,
// what the server sent, and the client's environment.
export async function converse({ client, modules, bin, scratch, files, calls }) {
  await rm(scratch, { recursive: true, force: true });
  await using model = await startModel(calls);
  const place = { url: model.url, home: join(scratch, "home"), project: join(scratch, "project") };
  const wrappers = join(scratch, "bin");
  await writeFiles({
    ...Object.fromEntries(Object.entries(files).map(([name, content]) => [join(place.project, name), content])),
    ...client.files(place),
    [join(place.home, "tmp/.keep")]: "",
    [join(wrappers, "sent")]: "",
    // The client starts this script, which keeps a copy of the traffic.
    [join(wrappers, "fsu-mcp")]: `#!/bin/sh\nhere=\${0%/*}\ntee -a "$here/received" | "$here/server" "$@" | tee -a "$here/sent"\n`,
  });
  await symlink(join(bin, "fsu-mcp"), join(wrappers, "server"));
  await symlink(join(bin, "fsu-grep"), join(wrappers, "rg"));
  const env = {
    HOME: place.home,
    TMPDIR: join(place.home, "tmp"),
    PATH: [wrappers, dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    // Not every client passes this on to its servers.
    XDG_STATE_HOME: join(place.home, "state"),
    ...client.env(place),
  };
  for (const args of client.commands(place)) {
    const running = promisify(execFile)(join(modules, client.program), args, { cwd: place.project, env, timeout });
    running.child.stdin.end();
    await running;
  }
  await writeFile(join(scratch, "requests.json"), JSON.stringify(model.seen.requests, null, 1));
  const lines = (await readFile(join(wrappers, "sent"), "utf8")).split("\n").filter(Boolean);
  return { ...model.seen, sent: lines.map((line) => JSON.parse(line)), project: place.project, env };
}
