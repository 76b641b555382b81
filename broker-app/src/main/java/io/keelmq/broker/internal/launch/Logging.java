package io.keelmq.broker.internal.launch;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.joran.JoranConfigurator;
import ch.qos.logback.core.joran.spi.JoranException;
import ch.qos.logback.core.status.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Configures Logback from {@code conf/logback.xml}, unless {@code -Dlogback.configurationFile} names another file.
 * Only the main class calls it, so a program that embeds the broker keeps its own logging.
 */
final class Logging {
    private static final boolean CONFIGURED_BY_USER = System.getProperty("logback.configurationFile") != null;

    private Logging() {}

    /** Must be called before the first logger is created. Nothing is logged until {@link #start}. */
    static void prepare() {
        if (!CONFIGURED_BY_USER) {
            System.setProperty(LoggerFactory.PROVIDER_PROPERTY_KEY, UnconfiguredLogback.class.getName());
            System.setProperty("slf4j.internal.verbosity", "WARN"); // or SLF4J would announce the provider
        }
    }

    static void start(Path installation, org.slf4j.event.Level level) throws IOException {
        if (!CONFIGURED_BY_USER) {
            configure(context(), installation.resolve("conf").resolve("logback.xml"), level);
        }
    }

    /** The defaults apply if the file is missing, as it is when an upgrade keeps an old {@code conf}. */
    static void configure(LoggerContext context, Path file, org.slf4j.event.Level level) throws IOException {
        context.reset();
        context.getStatusManager().clear();
        if (!Files.exists(file) || isAsShipped(file)) {
            DefaultLogging.configure(context, Level.convertAnSLF4JLevel(level));
        } else {
            context.putProperty("logLevel", level.name());
            readXml(context, file);
        }
        // Logback only records most errors, such as a log file that cannot be written, and then logs nothing.
        Optional<Status> error = context.getStatusManager().getCopyOfStatusList().stream()
                .filter(status -> status.getLevel() == Status.ERROR)
                .findFirst();
        if (error.isPresent()) {
            Throwable cause = error.get().getThrowable();
            throw new IOException("logging cannot be set up as " + file + " describes: "
                    + error.get().getMessage() + (cause == null ? "" : " " + cause.getMessage()));
        }
    }

    private static boolean isAsShipped(Path file) throws IOException {
        try (InputStream shipped = requireNonNull(Logging.class.getResourceAsStream("logback.xml"))) {
            return Arrays.equals(shipped.readAllBytes(), Files.readAllBytes(file));
        }
    }

    private static void readXml(LoggerContext context, Path file) {
        JoranConfigurator configurator = new JoranConfigurator();
        configurator.setContext(context);
        try {
            configurator.doConfigure(file.toFile());
        } catch (JoranException e) {
            configurator.addError(e.getMessage(), e);
        }
    }

    /** A background broker's console is a file that is never rolled, so the broker logs there only while it starts. */
    static void detachConsoleIfInBackground() {
        Logger root = context().getLogger(Logger.ROOT_LOGGER_NAME);
        if (!CONFIGURED_BY_USER && root.getAppender("file") != null) {
            root.detachAppender("console");
        }
    }

    private static LoggerContext context() {
        return (LoggerContext) LoggerFactory.getILoggerFactory();
    }
}
