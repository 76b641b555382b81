package io.keelmq.broker.internal.launch;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.joran.JoranConfigurator;
import ch.qos.logback.core.joran.spi.JoranException;
import ch.qos.logback.core.status.Status;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Configures Logback from {@code conf/logback.xml}, unless {@code -Dlogback.configurationFile} names another file.
 * Only the main class calls it, so a program that embeds the broker keeps its own logging.
 */
final class Logging {
    private static final boolean CONFIGURED_BY_USER = System.getProperty("logback.configurationFile") != null;

    private Logging() {}

    /** Raises the level until {@link #start}, because Logback's default would print the libraries' debug output. */
    static void silenceLibraries() {
        if (!CONFIGURED_BY_USER) {
            context().getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
        }
    }

    static void start(Path installation, org.slf4j.event.Level level) throws IOException {
        if (!CONFIGURED_BY_USER) {
            configure(context(), installation.resolve("conf").resolve("logback.xml"), level);
        }
    }

    /** Uses the jar's copy of the file if the file is missing, as it is when an upgrade keeps an old {@code conf}. */
    static void configure(LoggerContext context, Path file, org.slf4j.event.Level level) throws IOException {
        URL source =
                Files.exists(file) ? file.toUri().toURL() : requireNonNull(Logging.class.getResource("logback.xml"));
        context.reset();
        context.getStatusManager().clear();
        context.putProperty("logLevel", level.name());
        JoranConfigurator configurator = new JoranConfigurator();
        configurator.setContext(context);
        try {
            configurator.doConfigure(source);
        } catch (JoranException e) {
            configurator.addError(e.getMessage(), e);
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
