// Usage: node .ci/package/pack.mjs VERSION OS/ARCH...
// Packs the programs in dist/fsu-VERSION-OS-ARCH/bin as npm packages and as MCP
// bundles, in dist/. "make dist" runs it.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

const [version, ...targets] = process.argv.slice(2);
const description = "Search and replace for very large trees: fast, never stale, and safe to undo";
const programs = ["fsu-grep", "fsu-mcp"];
const bundler = "@anthropic-ai/mcpb@2.1.2";
const dist = resolve("dist");

// Go and Node.js have different names for these.
const nodeNames = { windows: "win32", amd64: "x64" };

const platforms = targets.map((target) => {
  const [os, cpu] = target.split("/").map((name) => nodeNames[name] ?? name);
  const archive = `fsu-${version}-${target.replace("/", "-")}`;
  return { os, cpu, archive, name: `fsu-${os}-${cpu}`, suffix: os === "win32" ? ".exe" : "" };
});

using scratch = mkdtempDisposableSync(join(tmpdir(), "fsu-pack-"));

packLauncher();
for (const platform of platforms) {
  packPrograms(platform);
  packBundle(platform);
}

function packLauncher() {
  const dir = join(scratch.path, "fsu");
  cpSync(join(import.meta.dirname, "launcher.js"), join(dir, "launcher.js"));
  cpSync("README.md", join(dir, "README.md"));
  for (const program of programs) {
    write(join(dir, "bin", `${program}.js`), `#!/usr/bin/env node\nimport { launch } from "../launcher.js";\n\nlaunch("${program}");`);
  }
  packWithNpm(dir, {
    name: "fsu",
    type: "module",
    engines: { node: ">=26" },
    bin: Object.fromEntries(programs.map((program) => [program, `bin/${program}.js`])),
    optionalDependencies: Object.fromEntries(platforms.map(({ name }) => [name, version])),
  });
}

function packPrograms({ name, os, cpu, archive }) {
  const dir = join(scratch.path, name);
  cpSync(join(dist, archive, "bin"), join(dir, "bin"), { recursive: true });
  // Yarn would otherwise leave the programs inside a zip file, where they cannot run.
  packWithNpm(dir, { name, os: [os], cpu: [cpu], preferUnplugged: true });
}

function packWithNpm(dir, manifest) {
  write(join(dir, "package.json"), JSON.stringify({ name: manifest.name, version, description, ...manifest }, null, 2));
  run("npm", "pack", "--loglevel", "warn", "--pack-destination", dist, dir);
}

// A bundle can choose its program by system but not by processor, so each platform has its own.
function packBundle({ os, archive, suffix }) {
  const dir = join(scratch.path, archive);
  const server = `server/fsu-mcp${suffix}`;
  cpSync(join(dist, archive, "bin", `fsu-mcp${suffix}`), join(dir, server));
  const manifest = {
    manifest_version: "0.3",
    name: "fsu",
    version,
    description,
    author: { name: "The fsu project" },
    server: {
      type: "binary",
      entry_point: server,
      mcp_config: { command: "${__dirname}/" + server, args: ["--", "${user_config.directories}"] },
    },
    tools_generated: true,
    compatibility: { platforms: [os] },
    user_config: {
      directories: {
        type: "directory",
        title: "Directories",
        description: "The directories that the agent may read and change",
        multiple: true,
        required: true,
      },
    },
  };
  write(join(dir, "manifest.json"), JSON.stringify(manifest, null, 2));
  // It checks the manifest against the format's schema before it packs.
  run("npx", "--yes", "--ignore-scripts", bundler, "pack", dir, join(dist, `${archive}.mcpb`));
}

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text + "\n");
}

function run(program, ...args) {
  execFileSync(program, args, { stdio: ["ignore", "inherit", "inherit"] });
}
