package io.keelmq.broker.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;

/**
 * Sets Logback up as the shipped {@code conf/logback.xml} does, without loading the XML and pattern parsers. They would take
 * a third of the start time and 10 MB. {@code LoggingTest} runs its tests on both, so that they stay the same.
 */
final class DefaultLogging {
    private DefaultLogging() {}

    static void configure(LoggerContext context, Level level) {
        attach(context, "console", new ConsoleAppender<>());
        String file = System.getProperty("keelmq.log.file");
        if (file != null) {
            attach(context, "file", rollingAppender(context, file));
        }
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
        context.getLogger("io.keelmq").setLevel(level);
        context.getLogger("org.apache.ratis").setLevel(level.equals(Level.DEBUG) ? Level.INFO : Level.ERROR);
        context.getLogger("org.apache.ratis.util.LifeCycle").setLevel(Level.OFF);
    }

    private static OutputStreamAppender<ILoggingEvent> rollingAppender(LoggerContext context, String file) {
        RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
        appender.setContext(context);
        appender.setFile(file);
        FixedWindowRollingPolicy rolling = new FixedWindowRollingPolicy();
        rolling.setContext(context);
        rolling.setParent(appender);
        rolling.setFileNamePattern(file + ".%i");
        rolling.setMaxIndex(7);
        rolling.start();
        appender.setRollingPolicy(rolling);
        SizeBasedTriggeringPolicy<ILoggingEvent> trigger = new SizeBasedTriggeringPolicy<>();
        trigger.setContext(context);
        trigger.setMaxFileSize(new FileSize(32 * FileSize.MB_COEFFICIENT));
        trigger.start();
        appender.setTriggeringPolicy(trigger);
        return appender;
    }

    private static void attach(LoggerContext context, String name, OutputStreamAppender<ILoggingEvent> appender) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context);
        encoder.setCharset(UTF_8);
        encoder.setLayout(new DefaultLogLayout());
        encoder.start();
        appender.setContext(context);
        appender.setName(name);
        appender.setEncoder(encoder);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    }
}
