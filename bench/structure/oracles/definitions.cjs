// Prints the definitions of the files named on standard input, as oracle.go reads them.
const fs = require("node:fs");
const ts = require("typescript");

const isCallable = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node));
const isTopLevel = (node) => ts.isSourceFile(node.parent) || ts.isModuleBlock(node.parent);

// definition returns the name of what a node defines, and the node that is its extent.
function definition(node) {
  if (ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node)) {
    return [node.name ?? node.modifiers?.find((m) => m.kind === ts.SyntaxKind.DefaultKeyword), node];
  }
  if (ts.isInterfaceDeclaration(node) || ts.isEnumDeclaration(node) || ts.isTypeAliasDeclaration(node)) return [node.name, node];
  if (ts.isModuleDeclaration(node)) return node.name.text === "global" || ts.isModuleDeclaration(node.parent) ? [] : [node.name, node];
  if (ts.isConstructorDeclaration(node)) return [node.getChildren().find((c) => c.getText() === "constructor"), node];
  if (ts.isClassElement(node) || ts.isTypeElement(node)) return ts.isTypeLiteralNode(node.parent) ? [] : [node.name, node];
  if (ts.isPropertyAssignment(node) && isCallable(node.initializer)) return [node.name, node];
  if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name) && ts.isVariableStatement(node.parent.parent)) {
    const statement = node.parent.parent;
    return isTopLevel(statement) || isCallable(node.initializer) ? [node.name, node.parent.declarations.length > 1 ? node : statement] : [];
  }
  if (ts.isExpressionStatement(node) && ts.isBinaryExpression(node.expression)) {
    const { left, operatorToken, right } = node.expression;
    if (operatorToken.kind === ts.SyntaxKind.EqualsToken && ts.isPropertyAccessExpression(left) && isCallable(right)) {
      return [(left.name.text === "exports" && right.name) || left.name, node];
    }
  }
  return [];
}

for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const text = fs.readFileSync(path, "utf8");
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length > 0) {
    console.log([path, "!", 0, 0, 0].join("\t"));
    continue;
  }
  const isASCII = Buffer.byteLength(text) === text.length;
  const offset = (at) => (isASCII ? at : Buffer.byteLength(text.slice(0, at)));
  const rows = [];
  const visit = (node) => {
    const [name, extent] = definition(node);
    if (name) {
      const line = text.includes("\r") || !isASCII ? text.slice(0, name.getStart()).split("\n").length : file.getLineAndCharacterOfPosition(name.getStart()).line + 1;
      rows.push([path, (name.text ?? name.getText()).replace(/\s/g, " "), line, offset(extent.getStart()), offset(extent.end)].join("\t") + "\n");
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  process.stdout.write(rows.join(""));
}
