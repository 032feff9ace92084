"""Prints the definitions of the files named on standard input, as oracle.go reads them."""
import ast
import sys
import warnings

warnings.simplefilter("ignore")


def visit(node, local, emit):
    for child in ast.iter_child_nodes(node):
        inner = local
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            emit(child.name, child)
            inner = not isinstance(child, ast.ClassDef)
        elif type(child).__name__ == "TypeAlias":
            emit(child.name.id, child)
        elif isinstance(child, (ast.Assign, ast.AnnAssign)) and not local:
            target = child.targets[0] if isinstance(child, ast.Assign) else child.target
            if isinstance(target, ast.Name):
                emit(target.id, child)
        if not isinstance(child, ast.expr):
            visit(child, inner, emit)


for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        source = file.read()
    try:
        source.decode()
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        print(path, "!", 0, 0, 0, sep="\t")
        continue
    starts = [0, 3 if source.startswith(b"\xef\xbb\xbf") else 0]
    at = 0
    for line in source.splitlines(keepends=True):
        at += len(line)
        starts.append(at)

    def emit(name, node):
        start = starts[node.lineno] + node.col_offset
        for first in getattr(node, "decorator_list", [])[:1]:
            start = source.rindex(b"@", 0, starts[first.lineno] + first.col_offset)
        print(path, name, node.lineno, start, starts[node.end_lineno] + node.end_col_offset, sep="\t")

    visit(tree, False, emit)
