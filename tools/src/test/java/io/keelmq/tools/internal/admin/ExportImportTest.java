package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Compression;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ExportImportTest extends AdminFixture {
    private static final String TWO_LINES = "{\"body\":\"Grüße\"}\n{\"body\":\"世界\",\"keys\":[\"k\"]}\n";

    private LiveBroker.Outcome importing(byte[] input, String options) {
        return admin(new FakeTerminal(input, false, Map.of()), "import " + options);
    }

    private List<JSONObject> exportWithoutLocations(String topic) {
        List<JSONObject> lines = admin("export -t " + topic).objects();
        lines.forEach(line -> line.keySet().removeAll(Set.of("topic", "offsetId", "storeTime")));
        return lines;
    }

    @Test
    void anImportedExportIsTheSameMessages() throws IOException {
        Path binary = Files.write(folder.resolve("binary"), new byte[] {-1, 0, 10, 13, -2});
        admin("send -t orders --tag paid --key k1 --key k2 -p region=eu -p $ref=$ a b c d e", "two\nlines \"quoted\"")
                .lines();
        admin("send -t orders --body-file", binary.toString()).lines();
        try (Producer producer = Producer.builder(broker.nameService().toString())
                .compression(Compression.ZLIB, 100)
                .build()) {
            producer.send(Message.of("orders", "long ".repeat(2000)));
        }
        String file = folder.resolve("orders.jsonl").toString();

        assertThat(admin("export -t orders --file", file).err()).contains("Exported 8 messages");
        assertThat(admin("export -t orders --file", file).exitCode()).isNotZero();
        assertThat(admin("import -t copy --file", file).lines()).containsExactly("Imported 8 messages.");

        assertThat(exportWithoutLocations("copy"))
                .anyMatch(line -> line.containsKey("compression"))
                .containsExactlyInAnyOrderElementsOf(exportWithoutLocations("orders"));
    }

    @Test
    void filesAsPeopleSaveThemImportTheSame() {
        String untidy = "\r\n " + TWO_LINES.replace("\n", " \r\n\r\n").stripTrailing();
        List<byte[]> files = List.of(
                ("\uFEFF" + TWO_LINES).getBytes(UTF_8),
                untidy.getBytes(UTF_8),
                TWO_LINES.replace('\n', '\r').getBytes(UTF_8),
                ("\uFEFF" + untidy).getBytes(StandardCharsets.UTF_16LE),
                untidy.getBytes(StandardCharsets.UTF_16));
        for (int i = 0; i < files.size(); i++) {
            importing(files.get(i), "-t saved-" + i).lines();
            assertThat(admin("consume -t saved-" + i).lines()).containsExactly("Grüße", "世界");
        }
        assertThat(importing(TWO_LINES.getBytes(StandardCharsets.ISO_8859_1), "-t latin")
                        .failure(1))
                .contains("line 1", "UTF-8");
    }

    @Test
    void aBadLineIsNamedAndTheImportResumesFromIt() {
        String file = TWO_LINES + "\n%s\n{\"body\":\"last\"}\n";
        assertThat(importing(file.formatted("{\"body\":").getBytes(UTF_8), "-t orders")
                        .failure(1))
                .contains("line 4 was not sent", "sent before it: 2 messages", "after it: none", "--from-line 4");

        importing(file.formatted("{\"body\":\"fixed\"}").getBytes(UTF_8), "-t orders --from-line 4")
                .lines();
        assertThat(admin("consume -t orders").lines()).containsExactly("Grüße", "世界", "fixed", "last");
        assertThat(importing("{\"boddy\":\"x\"}".getBytes(UTF_8), "-t orders").failure(1))
                .contains("unknown field boddy");
        assertThat(importing("{\"body\":\"x\",\"keys\":[null]}".getBytes(UTF_8), "-t orders")
                        .failure(1))
                .contains("keys is not a text");
        assertThat(importing(TWO_LINES.getBytes(UTF_8), "--json").failure(1)).contains("give --topic");
    }

    @Test
    void theAdviceAfterARefusalSendsNothingTwice() {
        String file = "{\"body\":\"a\",\"queue\":0,\"properties\":{\"p\":\"%s\"}}\n{\"body\":\"b\",\"queue\":1}\n";
        assertThat(importing(file.formatted("x".repeat(32_500)).getBytes(UTF_8), "-t orders")
                        .failure(1))
                .contains("line 1 was not stored")
                .endsWith("--from-line 1 --skip-lines 2");

        importing(file.formatted("x").getBytes(UTF_8), "-t orders --from-line 1 --skip-lines 2")
                .lines();
        assertThat(admin("consume -t orders").lines()).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void expiredMessagesAndMergedQueuesAreReported() {
        admin("send -t orders --ttl 1ms brief").lines();
        await().untilAsserted(() -> assertThat(admin("export -t orders").err()).contains("left out 1 message"));
        assertThat(importing("{\"body\":\"a\",\"queue\":6}".getBytes(UTF_8), "-t orders")
                        .err())
                .contains("only 4 queues");
    }

    @Test
    void sendTakesTheLinesOfAFile() throws IOException {
        Path file = Files.writeString(folder.resolve("lines.txt"), "\uFEFFone\r\n\r\ntwo\r\n");
        admin("send -t orders --queue 0 --file", file.toString()).lines();
        assertThat(admin("consume -t orders").lines()).containsExactly("one", "two");
        assertThat(admin("import --file", folder.resolve("absent").toString()).failure(1))
                .contains("absent");
    }
}
