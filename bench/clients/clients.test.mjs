// Checks what a model really receives from fsu-mcp through each client. Each
// client's requests and the server's traffic stay in $FSU_CLIENTS/runs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { claudeCodeGrep, clients } from "./clients.mjs";
import { converse } from "./converse.mjs";

const { FSU_BIN: bin, FSU_CLIENTS: data } = process.env;

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join("");

const files = {
  "note.txt": 'say "one"\n\tthen two\n',
  "wide.c": lines(3000, (i) => `\tif (name == "a${i}") { return report(device, "not ready", flags, ${i}); }`),
  "quoted.json": lines(5000, (i) => `\t\t"key${i}": ["a", "b"],`),
  "narrow.txt": lines(9000, String),
};

// Replies that fill a page, by bytes, by escapes or by lines.
const pages = {
  "long lines": ["read_file", { path: "wide.c", start_line: 1, end_line: 3000 }],
  "many quotes": ["read_file", { path: "quoted.json", start_line: 1, end_line: 5000 }],
  "short lines": ["read_file", { path: "narrow.txt", start_line: 1, end_line: 9000 }],
  "hits with context": ["search_files", { path: "narrow.txt", pattern: "0", context_lines: 4, max_results: 1000 }],
};

const calls = {
  read: ["read_file", { path: "note.txt" }],
  ...pages,
  grep: ["search_files", { pattern: "SAY", output_mode: "content", "-i": true, "-n": true, "-A": 1, head_limit: 5, type: "txt" }],
  edit: ["edit_file", { path: "note.txt", oldString: "two", newString: "three", replaceAll: true, wait_for_previous: true }],
};

function runClient(client, calls) {
  const scratch = join(data, "runs", client.name.replaceAll(" ", "-"));
  return converse({ client, modules: join(data, "node_modules"), bin, scratch, files, calls });
}

for (const client of clients) {
  describe(client.name, () => {
    let run;
    const indexOf = (call) => Object.keys(calls).indexOf(call);
    const received = (call) => run.results[indexOf(call)];
    const sent = (call) => run.sent.filter((message) => message.result?.content)[indexOf(call)].result;

    before(async () => {
      run = await runClient(client, Object.values(calls));
    });

    it("can search, read and edit without first looking for the tools", () => {
      assert.equal(run.results.length, Object.keys(calls).length);
    });

    it("passes on the server's instructions", () => {
      const { instructions } = run.sent.find((message) => message.result?.instructions).result;
      const [firstLine] = instructions.split("\n");
      assert.ok(JSON.stringify(run.requests[0]).includes(JSON.stringify(firstLine).slice(1, -1)));
    });

    it("shows a read once", () => {
      const text = client.showsJSON ? JSON.stringify(files["note.txt"]) : files["note.txt"];
      assert.ok(received("read").includes(text), received("read"));
      assert.equal(received("read").match(/then two/g).length, 1);
    });

    for (const page of Object.keys(pages)) {
      it(`does not cut a page of ${page}`, () => {
        const { content, structuredContent } = sent(page);
        assert.match(content[0].text.slice(-300), /continue with|cursor:/i);
        const whole = client.showsJSON && structuredContent ? JSON.stringify(structuredContent) : content[0].text;
        assert.ok(received(page).includes(whole), `the model got ${received(page).slice(0, 200)} ... ${received(page).slice(-300)}`);
      });
    }

    it("takes a search as a built-in tool spells it", () => {
      assert.ok(received("grep").includes('1:say "one"\n2-\tthen two'), received("grep"));
    });

    it("takes such an edit, and a shell can undo it", async () => {
      const note = () => readFile(join(run.project, "note.txt"), "utf8");
      assert.equal(await note(), 'say "one"\n\tthen three\n', received("edit"));
      const [id] = received("edit").match(/\d{8}-\d{6}-[\da-f]{16}/);
      execFileSync(join(bin, "fsu-grep"), ["--undo", id], { cwd: run.project, env: run.env, stdio: "pipe" });
      assert.equal(await note(), files["note.txt"]);
    });
  });
}

// Claude Code takes an error that does not start as ripgrep's for "No files found".
describe(claudeCodeGrep.name, () => {
  const searches = [
    ["finds text", { pattern: "then", output_mode: "content" }, /note\.txt:2:\tthen two/],
    ["reports a bad regex", { pattern: "a(" }, /regex parse error/],
    // The quotes show that it was not the real ripgrep that ran.
    ["reports a bad glob", { pattern: "a", glob: "a[" }, /error parsing glob "a\["/],
    ["reports a bad type", { pattern: "a", type: "nosuch" }, /unrecognized file type/],
    ["reports a line break", { pattern: "a\\nb" }, /multiline/],
    ["reports a NUL", { pattern: "\\x00" }, /pattern contains/],
  ];
  let run;

  before(async () => {
    run = await runClient(claudeCodeGrep, searches.map(([, args]) => ["Grep", args]));
  });

  for (const [i, [does, , want]] of searches.entries()) {
    it(does, () => assert.match(run.results[i], want));
  }
});
