package io.keelmq.broker.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import java.io.IOException;
import org.slf4j.LoggerFactory;

/**
 * Sets up Logback in code, which spares the XML parser. It is called by the main class and not registered as a service,
 * so that it never takes over the log of another program that has this jar.
 */
final class Logging {
    private static final String CONSOLE = "console";
    private static final String FILE = "file";
    private static final long FILE_BYTES = 32L << 20;
    private static final int OLD_FILES = 7;

    private Logging() {}

    /** Until {@link #start}. Logback's own default would print all that the libraries have to say while the settings are checked. */
    static void hush() {
        if (System.getProperty("logback.configurationFile") == null) {
            context().getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
        }
    }

    /** Logs to the console, and to the file that the start script names for a broker in the background. */
    static void start(org.slf4j.event.Level level) throws IOException {
        if (System.getProperty("logback.configurationFile") != null) {
            return;
        }
        LoggerContext context = context();
        context.reset();
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
        context.getLogger("io.keelmq").setLevel(Level.convertAnSLF4JLevel(level));
        // It warns several times a second of a node that is away, which the group says once.
        context.getLogger("org.apache.ratis")
                .setLevel(level.toInt() <= org.slf4j.event.Level.DEBUG.toInt() ? Level.INFO : Level.ERROR);
        context.getLogger("org.apache.ratis.util.LifeCycle").setLevel(Level.OFF); // a stack trace for each failed start
        attach(new ConsoleAppender<>(), CONSOLE);
        String file = System.getProperty("keelmq.log.file");
        if (file != null && !attach(rollingFile(file), FILE)) {
            throw new IOException("the log file " + file + " cannot be written");
        }
    }

    /** The console of a broker in the background is a file that nothing rotates, so it serves for the start only. */
    static void leaveConsoleIfInBackground() {
        Logger root = context().getLogger(Logger.ROOT_LOGGER_NAME);
        if (root.getAppender(FILE) != null && System.getProperty("logback.configurationFile") == null) {
            root.detachAppender(CONSOLE);
        }
    }

    private static LoggerContext context() {
        return (LoggerContext) LoggerFactory.getILoggerFactory();
    }

    private static OutputStreamAppender<ILoggingEvent> rollingFile(String file) {
        RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
        appender.setFile(file);
        appender.setRollingPolicy(new NumberedRolling(file, OLD_FILES));

        SizeBasedTriggeringPolicy<ILoggingEvent> trigger = new SizeBasedTriggeringPolicy<>();
        trigger.setContext(context());
        trigger.setMaxFileSize(new FileSize(FILE_BYTES));
        trigger.start();
        appender.setTriggeringPolicy(trigger);
        return appender;
    }

    private static boolean attach(OutputStreamAppender<ILoggingEvent> appender, String name) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context());
        encoder.setLayout(new LogLineLayout());
        encoder.setCharset(UTF_8);
        encoder.start();
        appender.setContext(context());
        appender.setName(name);
        appender.setEncoder(encoder);
        appender.start();
        context().getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
        return appender.isStarted();
    }
}
