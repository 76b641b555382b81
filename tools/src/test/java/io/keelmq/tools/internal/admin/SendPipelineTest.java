package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.LiveBroker;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SendPipelineTest extends AdminFixture {
    private static final List<String> LINES =
            IntStream.range(0, 2000).mapToObj(i -> "line-" + i).toList();

    private String fileOf(List<String> lines) throws IOException {
        return Files.write(folder.resolve("input"), lines).toString();
    }

    private double flushes() throws IOException {
        try (InputStream metrics =
                URI.create(broker.console() + "metrics").toURL().openStream()) {
            return new String(metrics.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("keelmq_force_seconds_count"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .findAny()
                    .orElseThrow();
        }
    }

    @Test
    void theLinesOfAFileShareFlushesAndKeepTheirOrder() throws IOException {
        admin("send -t orders --file", fileOf(LINES)).lines();

        assertThat(flushes()).isBetween(1.0, LINES.size() / 2.0);
        assertThat(admin("consume -t orders").lines()).isEqualTo(LINES);
    }

    @Test
    void importedLinesShareFlushesAndKeepTheirOrder() throws IOException {
        String file = fileOf(LINES.stream()
                .map(body -> JSONObject.of("body", body).toString())
                .toList());

        admin("import -t orders --file", file).lines();

        assertThat(flushes()).isBetween(1.0, LINES.size() / 2.0);
        assertThat(admin("consume -t orders").lines()).isEqualTo(LINES);
    }

    @Test
    void nothingIsSentAfterALineThatIsRefused() throws IOException {
        List<String> lines = new ArrayList<>(LINES);
        lines.set(1000, "x".repeat(100_000));
        broker.close();
        broker = new LiveBroker(folder.resolve("small"), 64 << 10);

        assertThat(admin("send -t orders --file", fileOf(lines)).failure(1))
                .startsWith("error: line 1001 was not stored")
                .endsWith("sent before it: 1,000 messages");
        assertThat(admin("consume -t orders").lines()).isEqualTo(LINES.subList(0, 1000));
    }
}
