// Indexes the directory named by the first argument with fff, then answers
// each line of JSON on stdin with the number of matching lines and the time.
const { FileFinder } = require("@ff-labs/fff-node");
const readline = require("node:readline");

function value(result) {
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

// fff gives no total, so a true one takes every page, with its caps lifted.
// Without `all` it stops at a page the size of fsu's.
function count(finder, { pattern, mode, fold, all }) {
  const options = { mode, smartCase: fold, pageSize: all ? 1e6 : 100, maxMatchesPerFile: 1e6, maxFileSize: 1e9 };
  let lines = 0;
  do {
    const page = value(finder.grep(fold ? pattern.toLowerCase() : pattern, options));
    lines += page.totalMatched;
    options.cursor = page.nextCursor;
  } while (all && options.cursor);
  return lines;
}

async function main() {
  const finder = value(FileFinder.create({ basePath: process.argv[1] }));
  if (!value(await finder.waitForIndexReady(300_000))) throw new Error("fff did not finish its index");
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const start = process.hrtime.bigint();
    const lines = count(finder, request);
    console.log(JSON.stringify({ lines, nanoseconds: Number(process.hrtime.bigint() - start) }));
  }
  finder.destroy();
}

main();
