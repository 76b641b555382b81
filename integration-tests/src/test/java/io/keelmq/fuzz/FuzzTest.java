package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs Jazzer on each parser: for a few thousand inputs from a fixed seed or, with {@code -Dfuzz.seconds}, for so long
 * from a random one. {@code -Dfuzz.only} chooses targets by a regular expression.
 */
@Tag("slow")
class FuzzTest {
    private static final int SHORT_RUN_INPUTS = 2000;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    static Stream<String> targets() {
        return FuzzEntryPoint.all(Path.of("")).keySet().stream()
                .filter(name -> name.matches(System.getProperty("fuzz.only", ".*")));
    }

    @ParameterizedTest
    @MethodSource("targets")
    void aParserReadsFaithfullyOrRefuses(String name) throws Exception {
        Path corpus = Files.createDirectory(folder.resolve("corpus"));
        List<byte[]> seeds = FuzzEntryPoint.all(folder).get(name).seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(corpus.resolve("seed-" + i), seeds.get(i));
        }
        int seconds = Integer.getInteger("fuzz.seconds", 0);
        Path output = folder.resolve("jazzer.out");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=" + (seconds == 0 ? 1 : 4),
                        // Made-up host names must not reach a name server.
                        "-Djdk.net.hosts.file=" + Files.createFile(folder.resolve("hosts")),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + FuzzEntryPoint.class.getName(),
                        "--target_args=" + name + " .",
                        "--instrumentation_includes=io.keelmq.**",
                        "--custom_hook_includes=io.keelmq.**",
                        "--instrumentation_excludes=io.keelmq.broker.internal.settings.KeySuggester:io.keelmq.fuzz.**",
                        "-max_len=8192",
                        "-timeout=25",
                        "-seed=" + (seconds == 0 ? 1 : 0),
                        seconds == 0 ? "-runs=" + SHORT_RUN_INPUTS : "-max_total_time=" + seconds,
                        corpus.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jazzer.waitFor(seconds + 180, TimeUnit.SECONDS))
                    .as("Jazzer has ended")
                    .isTrue();
        } finally {
            jazzer.destroyForcibly();
        }
        List<String> lines = Files.readAllLines(output, ISO_8859_1).stream()
                .filter(line -> !line.startsWith("#") && !line.startsWith("INFO: Instrumented"))
                .toList();
        String end = String.join("\n", lines.subList(Math.max(0, lines.size() - 60), lines.size()));
        assertThat(jazzer.exitValue()).as("the input is in %s%n%s", folder, end).isZero();
        assertThat(end).containsPattern("Done \\d+ runs");
        System.out.println(name + ": " + lines.get(lines.size() - 1));
    }
}
