package io.keelmq.broker.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogLineLayoutTest {
    @Test
    void textFromAClientCannotForgeALineOrSteerTheTerminal() {
        String hostile = "名\n2030 INFO forged \u001b[2J";
        LoggingEvent event = new LoggingEvent(
                "",
                new LoggerContext().getLogger("a.b.Sends"),
                Level.WARN,
                "from {}",
                new IOException(hostile),
                new Object[] {hostile});

        List<String> lines = new LogLineLayout().doLayout(event).lines().toList();

        assertThat(lines.get(0)).endsWith(" WARN Sends: from 名\\u000a2030 INFO forged \\u001b[2J");
        assertThat(lines.subList(1, lines.size())).isNotEmpty().allMatch(line -> line.startsWith("  "));
        assertThat(lines).noneMatch(line -> line.contains("\u001b"));
    }
}
