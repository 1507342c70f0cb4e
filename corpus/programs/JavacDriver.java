import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** javac compiles its own sources, again and again. Argument: the JDK's src.zip. */
public final class JavacDriver {
    static final String MODULE = "jdk.compiler";

    static List<String> unpack(Path module, Path folder) throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> entries = Files.walk(module)) {
            for (Path entry : entries.filter(Files::isRegularFile).sorted().toList()) {
                Path source = folder.resolve(module.relativize(entry).toString());
                Files.createDirectories(source.getParent());
                sources.add(Files.copy(entry, source).toString());
            }
        }
        return sources;
    }

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("javac");
        List<String> command = new ArrayList<>(
                List.of("-nowarn", "-XDignore.symbol.file", "-XDsuppressNotes", "-proc:none", "-d",
                        folder.resolve("classes").toString()));
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(arguments[0]))) {
            command.addAll(unpack(zip.getPath(MODULE), folder.resolve("sources")));
        }
        String[] words = command.toArray(String[]::new);
        while (ToolProvider.getSystemJavaCompiler().run(null, null, null, words) == 0) continue;
        throw new IllegalStateException("the sources do not compile");
    }
}
