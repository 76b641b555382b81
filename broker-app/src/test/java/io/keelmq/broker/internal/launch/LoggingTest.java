package io.keelmq.broker.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.rolling.RollingFileAppender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;

/** Tests the shipped {@code conf/logback.xml}, and how the broker loads it. */
class LoggingTest {
    private static final Path SHIPPED = Path.of("../conf/logback.xml");

    @TempDir
    Path folder;

    private final LoggerContext context = new LoggerContext();
    private final Logger logger = context.getLogger("io.keelmq.send.Sends");
    private Path log;

    @BeforeEach
    void chooseLogFile() {
        context.setMDCAdapter(new LogbackMDCAdapter());
        log = folder.resolve("my logs (old)/broker.log");
        System.setProperty("keelmq.log.file", log.toString());
    }

    @AfterEach
    void stop() {
        System.clearProperty("keelmq.log.file");
        context.stop();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void textFromAClientCannotForgeALineOrSteerTheTerminal(boolean edited) throws IOException {
        Logging.configure(context, file(edited), Level.INFO);
        String hostile = "名\n2030 INFO forged\r\u2028\u202e\u001b[2J";

        logger.warn("from {}", hostile, new IOException(hostile));
        logger.info("next");

        List<String> lines = Files.readAllLines(log);
        assertThat(lines.get(0))
                .matches("\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}\\S+ WARN Sends: .*")
                .endsWith("from 名?2030 INFO forged????[2J");
        assertThat(lines.subList(1, lines.size() - 1)).isNotEmpty().allMatch(line -> line.startsWith("  "));
        assertThat(lines.get(lines.size() - 1)).matches("\\d\\S+ INFO Sends: next");
        assertThat(Files.readString(log)).doesNotContain("\u001b", "\r", "\u2028", "\u202e");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sevenOldFilesAreKept(boolean edited) throws IOException {
        Logging.configure(context, file(edited), Level.INFO);

        for (int n = 1; n <= 9; n++) {
            logger.info("file {}", n);
            ((RollingFileAppender<?>) context.getLogger(Logger.ROOT_LOGGER_NAME).getAppender("file")).rollover();
        }

        assertThat(log.getParent().toFile().list()).hasSize(8);
        assertThat(Path.of(log + ".1")).content().contains("file 9");
        assertThat(Path.of(log + ".7")).content().contains("file 3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void logLevelAppliesToKeelMqAndOnlyDebugShowsRatis(boolean edited) throws IOException {
        Logger ratis = context.getLogger("org.apache.ratis.server");

        Logging.configure(context, file(edited), Level.WARN);
        assertThat(List.of(logger.isWarnEnabled(), logger.isInfoEnabled(), ratis.isWarnEnabled()))
                .containsExactly(true, false, false);

        Logging.configure(context, file(edited), Level.DEBUG);
        assertThat(List.of(
                        logger.isDebugEnabled(),
                        ratis.isInfoEnabled(),
                        context.getLogger("io.netty").isInfoEnabled()))
                .containsExactly(true, true, false);
    }

    @Test
    void anEditedFileIsUsedAndAMissingOneIsReplacedByTheDefault() throws IOException {
        Path edited = Files.writeString(
                folder.resolve("logback.xml"), Files.readString(SHIPPED).replace("%level", "[%level]"));
        Logging.configure(context, edited, Level.INFO);
        logger.info("edited");

        Logging.configure(context, folder.resolve("missing.xml"), Level.INFO);
        logger.info("default");

        assertThat(log).content().contains(" [INFO] Sends: edited", " INFO Sends: default");
    }

    @Test
    void aMalformedFileOrAnUnwritableLogStopsTheStart() throws IOException {
        Path malformed = Files.writeString(folder.resolve("logback.xml"), "<configuration>\n<root>\n</configuration>");
        assertThatThrownBy(() -> Logging.configure(context, malformed, Level.INFO))
                .hasMessageContainingAll(malformed.toString(), "line 3");

        Files.createDirectories(log);
        assertThatThrownBy(() -> Logging.configure(context, SHIPPED, Level.INFO))
                .hasMessageContaining(log.toString());
    }

    @Test
    void theShippedFileIsNotParsedAndGivesTheSameLinesAsIfItWere() throws IOException {
        Exception failure = new IOException("outer\tpart", new IllegalStateException("inner\u001b"));
        List<String> written = new ArrayList<>();
        for (boolean edited : List.of(false, true)) {
            Logging.configure(context, file(edited), Level.INFO);
            var appender = (RollingFileAppender<?>)
                    context.getLogger(Logger.ROOT_LOGGER_NAME).getAppender("file");
            assertThat(appender.getEncoder() instanceof PatternLayoutEncoder)
                    .as("parsed")
                    .isEqualTo(edited);
            logger.info("plain");
            logger.error("failed", failure);
            context.reset();
            written.add(Files.readString(log).replaceAll("(?m)^\\d\\S+ ", "TIME "));
            Files.delete(log);
        }

        assertThat(written.get(0)).contains("Caused by").isEqualTo(written.get(1));
    }

    /** Any edit makes the broker parse the file. */
    private Path file(boolean edited) throws IOException {
        return edited ? Files.writeString(folder.resolve("edited.xml"), Files.readString(SHIPPED) + "\n") : SHIPPED;
    }
}
