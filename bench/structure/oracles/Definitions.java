import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

/** Prints the definitions of the files named on standard input, as oracle.go reads them. */
public class Definitions {
    static final StringBuilder out = new StringBuilder();

    public static void main(String[] args) throws IOException {
        var paths = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
        var compiler = ToolProvider.getSystemJavaCompiler();
        // In Latin-1 a position is a byte offset.
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.ISO_8859_1);
        var problems = new DiagnosticCollector<JavaFileObject>();
        var options = List.of("-Xmaxerrs", "100000");
        var task = (JavacTask) compiler.getTask(null, files, problems, options, null, files.getJavaFileObjectsFromStrings(paths));
        var positions = Trees.instance(task).getSourcePositions();
        for (var unit : task.parse()) {
            var text = unit.getSourceFile().getCharContent(true);
            for (var type : unit.getTypeDecls()) {
                visit(unit, text, positions, type, "");
            }
        }
        for (var problem : problems.getDiagnostics()) {
            if (problem.getKind() == Diagnostic.Kind.ERROR) {
                out.append(problem.getSource().getName()).append("\t!\t0\t0\t0\n");
            }
        }
        System.out.print(out);
    }

    static void visit(CompilationUnitTree unit, CharSequence text, SourcePositions positions, Tree tree, String owner) {
        long start = positions.getStartPosition(unit, tree), end = positions.getEndPosition(unit, tree);
        String name;
        if (tree instanceof ClassTree type) {
            name = type.getSimpleName().toString();
            for (var member : type.getMembers()) {
                visit(unit, text, positions, member, name);
            }
        } else if (tree instanceof MethodTree method) {
            name = method.getReturnType() == null ? owner : method.getName().toString();
        } else if (tree instanceof VariableTree field && end > 0 && positions.getEndPosition(unit, field.getType()) > 0
                && ";,".indexOf(text.charAt((int) end - 1)) >= 0) {
            name = field.getName().toString(); // not an enum's constant or a record's component
        } else {
            return;
        }
        out.append(unit.getSourceFile().getName() + "\t" + name + "\t0\t" + start + "\t" + end + "\n");
    }
}
