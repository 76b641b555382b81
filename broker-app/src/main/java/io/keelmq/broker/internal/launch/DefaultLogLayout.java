package io.keelmq.broker.internal.launch;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats a log event as the pattern in the shipped {@code conf/logback.xml} does. */
final class DefaultLogLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT);
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final Pattern CONTROL_IN_TRACE = Pattern.compile("[" + CONTROL.pattern() + "&&[^\\n\\t]]");

    @Override
    public String doLayout(ILoggingEvent event) {
        String logger = event.getLoggerName();
        String trace = ThrowableProxyUtil.asString(event.getThrowableProxy());
        return TIME.format(event.getInstant().atZone(ZoneId.systemDefault())) + " " + event.getLevel() + " "
                + logger.substring(logger.lastIndexOf('.') + 1) + ": "
                + CONTROL.matcher(String.valueOf(event.getFormattedMessage())).replaceAll("?") + System.lineSeparator()
                + CONTROL_IN_TRACE.matcher(trace).replaceAll("?").indent(2);
    }
}
