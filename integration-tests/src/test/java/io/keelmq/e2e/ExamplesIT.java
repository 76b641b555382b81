package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs each Java block of the README and the SDK's page. A comment {@code // prints X} must come true. */
class ExamplesIT {
    private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern PRINTS = Pattern.compile("// prints (.*)");

    @TempDir
    Path folder;

    static Stream<String> examples() throws IOException {
        String pages = Files.readString(Path.of("../README.md")) + Files.readString(Path.of("../docs/sdk.md"));
        return BLOCK.matcher(pages).results().map(block -> block.group(1));
    }

    @ParameterizedTest(name = "example {index}")
    @MethodSource("examples")
    void itRunsAndPrintsWhatItSays(String example) throws Exception {
        List<String> expected = PRINTS.matcher(example)
                .results()
                .map(comment -> comment.group(1))
                .toList();
        assertThat(expected).isNotEmpty();
        String classPath = libraries();
        Path output = folder.resolve("output");

        try (EmbeddedBroker broker = EmbeddedBroker.start(
                Map.of("storePathRootDir", folder.resolve("store").toString()))) {
            try (Producer producer = Producer.builder(broker.nameService()).build()) {
                if (example.contains("\"payments\"")) {
                    producer.send(Message.builder("payments")
                            .body("first")
                            .tag("paid")
                            .key("1042")
                            .property("amount", "250")
                            .orderingKey("0")
                            .build());
                }
            }
            Path source = Files.writeString(
                    folder.resolve("Hello.java"), program(example).replace("127.0.0.1:9876", broker.nameService()));
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
                    .isZero();
            Process process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-cp",
                            folder + File.pathSeparator + classPath,
                            "Hello")
                    .redirectError(folder.resolve("errors").toFile())
                    .redirectOutput(output.toFile())
                    .start();
            try {
                assertThat(process.waitFor(2, TimeUnit.MINUTES))
                        .as("the JVM has ended by itself")
                        .isTrue();
                assertThat(process.exitValue())
                        .as(Files.readString(folder.resolve("errors")))
                        .isZero();
            } finally {
                process.destroyForcibly();
            }
        }

        assertThat(Files.readAllLines(output)).isEqualTo(expected);
    }

    /** The product's jars without Logback, which would log to the examples' standard output. */
    private static String libraries() throws IOException {
        try (Stream<Path> files = Files.list(Installation.CHECKOUT.resolve("tools/target/lib"))) {
            return files.filter(file -> file.getFileName().toString().matches("(?!logback).*\\.jar"))
                    .map(Path::toString)
                    .collect(Collectors.joining(File.pathSeparator));
        }
    }

    private static String program(String example) {
        return example.contains("class Hello") ? example : """
                import io.keelmq.broker.*;
                import io.keelmq.client.*;
                import java.time.*;
                import java.util.*;
                import java.util.concurrent.*;

                public class Hello {
                    public static void main(String[] args) throws Exception {
                        String nameService = "127.0.0.1:9876";
                """ + example + "}}";
    }
}
