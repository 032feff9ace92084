// Prints the sections of the Markdown files named on standard input, as oracle.go reads them.
const fs = require("node:fs");
const commonmark = require("commonmark");

for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  // In Latin-1 a position is a byte offset. CommonMark has no front matter, so that is blanked.
  const text = fs.readFileSync(path, "latin1").replace(/^---\r?\n.*?\n---/s, (matter) => matter.replace(/./g, " "));
  const lineStarts = [0, 0, ...Array.from(text.matchAll(/\n/g), (newline) => newline.index + 1)];
  const headings = [];
  for (let node = new commonmark.Parser().parse(text).firstChild; node; node = node.next) {
    if (node.type === "heading") {
      const [line, column] = node.sourcepos[0];
      headings.push({ level: node.level, line, start: lineStarts[line] + column - 1 });
    }
  }
  for (const { level, line, start } of headings) {
    const next = headings.find((other) => other.line > line && other.level <= level);
    const end = text.slice(0, next?.start).replace(/[ \t\r\n]+$/, "").length;
    console.log([path, "*", line, start, end].join("\t"));
  }
}
