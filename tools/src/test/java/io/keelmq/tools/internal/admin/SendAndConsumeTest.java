package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import io.keelmq.tools.internal.LiveBroker.Outcome;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Tool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SendAndConsumeTest {
    private static LiveBroker broker;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        broker = new LiveBroker(folder);
    }

    @AfterAll
    static void stop() throws IOException {
        broker.close();
    }

    @Test
    void whatIsSentIsReadInThatOrderAndAgainWithoutAGroup() {
        assertThat(admin("send --topic first --queue 3 one @two").lines())
                .containsExactly("Sent 2 messages to queue 3 of first, the last at offset 1.");
        admin("send --topic first --queue 0 -- -three").lines();
        admin("send --topic first --queue 3", "订单 ${four}").lines();

        assertThat(admin("consume --topic first").lines()).containsExactly("one", "@two", "-three", "订单 ${four}");
        assertThat(admin("consume --topic first --count 3").lines()).containsExactly("one", "@two", "-three");
    }

    @Test
    void jsonHoldsTheWholeMessage() {
        JSONObject sent = admin("send -t whole --tag paid --key a --key b --property url=x=y --queue 1 --json text")
                .objects()
                .get(0);
        JSONObject read = admin("consume -t whole --json").objects().get(0);

        assertThat(sent)
                .containsKeys("id", "offsetId")
                .containsEntry("queue", 1)
                .containsEntry("offset", 0);
        assertThat(read)
                .containsAllEntriesOf(sent)
                .containsEntry("tag", "paid")
                .containsEntry("keys", List.of("a", "b"))
                .containsEntry("body", "text");
        assertThat(read.getJSONObject("properties")).containsEntry("url", "x=y");
    }

    @Test
    void aGroupResumesAfterExactlyWhatWasPrinted() {
        List<String> lines = IntStream.range(0, 100).mapToObj(i -> "m" + i).toList();
        admin(input(String.join("\r\n", lines).getBytes(StandardCharsets.UTF_16)), "send -t resumed")
                .lines();

        assertThat(admin("consume -t resumed -g g --count 35").lines()).isEqualTo(lines.subList(0, 35));
        assertThat(admin("consume -t resumed -g g --from latest").lines()).isEqualTo(lines.subList(35, 100));
        assertThat(admin("consume -t resumed -g g").lines()).isEmpty();
    }

    @Test
    void aNewGroupFromLatestCommitsItsStartOffset() {
        admin("send -t late old").lines();
        assertThat(admin("consume -t late -g late --from latest").lines()).isEmpty();
        admin("send -t late new").lines();

        assertThat(admin("consume -t late -g late --from latest").lines()).containsExactly("new");
    }

    @Test
    void nothingIsCommittedIfTheOutputFails() throws IOException {
        admin("send -t unheard one two").lines();
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        Terminal piped = FakeTerminal.piped().terminal();
        Terminal broken = new Terminal(
                piped.in(),
                new PrintStream(closed, false, UTF_8),
                piped.err(),
                false,
                false,
                Map.of("NAMESRV_ADDR", broker.nameService().toString()));

        assertThat(Tool.run(new AdminMain(broken), broken, "consume", "-t", "unheard", "-g", "g", "--follow"))
                .isEqualTo(1);
        assertThat(admin("consume -t unheard -g g").lines()).containsExactly("one", "two");
    }

    @Test
    void tagsAreComparedAsTextAndNotOnlyByHash() {
        admin("send -t tagged --queue 0 --tag Aa wanted").lines();
        admin("send -t tagged --queue 0 --tag BB same-hash").lines();
        admin("send -t tagged --queue 0 untagged").lines();
        admin("send -t tagged --queue 0 --tag other also").lines();

        assertThat(admin("consume -t tagged --tag", "Aa || other").lines()).containsExactly("wanted", "also");
    }

    @Test
    void noBodyReachesTheTerminalAsAnEscape() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (var deflater = new DeflaterOutputStream(zipped)) {
            deflater.write("\033[2Jzip\nped".getBytes(UTF_8));
        }
        byte[] binary = {(byte) 0x9B, 'A'};
        sendRaw("bodies", SysFlag.COMPRESSED | SysFlag.COMPRESSION_ZLIB, zipped.toByteArray());
        sendRaw("bodies", 0, binary);
        sendRaw("bodies", SysFlag.COMPRESSED | SysFlag.COMPRESSION_MASK, binary);

        assertThat(admin("consume -t bodies").lines())
                .containsExactly("\\x1b[2Jzip\\nped", "\\x9bA", "[2 B not shown: the body has an unknown compression]");
        Outcome json = admin("consume -t bodies --json");
        String base64 = Base64.getEncoder().encodeToString(binary);
        assertThat(json.out()).doesNotContain("\033");
        assertThat(json.objects().get(0)).containsEntry("body", "\033[2Jzip\nped");
        assertThat(json.objects().get(1)).containsEntry("bodyBase64", base64).doesNotContainKeys("body", "compression");
        assertThat(json.objects().get(2)).containsEntry("bodyBase64", base64).containsEntry("compression", "unknown");
    }

    @Test
    void aBadLineIsNamedAndWhatCameBeforeIsSent() {
        Outcome outcome = admin(input("one\n\ntwo\ncafé\nfour\n".getBytes(ISO_8859_1)), "send -t partial");

        assertThat(outcome.failure(1))
                .isEqualTo("error: line 4 is not UTF-8 text; save the input as UTF-8; sent before it: 2 messages");
        assertThat(admin("consume -t partial").lines()).containsExactly("one", "two");
    }

    @Test
    void aRejectedMessageIsReportedAsNotStored() {
        assertThat(admin("send -t refused --property", "big=" + "x".repeat(32_500), "text")
                        .failure(1))
                .startsWith("error: message 1 was not stored: could not send to refused")
                .endsWith("(code 13); nothing was sent before it");
    }

    @Test
    void mistakesGetOneLineThatNamesThem() {
        assertThat(admin("consume -t absent").failure(1)).contains("topic absent does not exist");
        assertThat(admin("send -t absent --queue 4 x").failure(1)).contains("has no queue 4, only 0 to 3");
        assertThat(admin("send -t a/b x").failure(2)).contains("U+002F");
        assertThat(admin("send -t absent x", "").failure(2)).contains("TEXT cannot be empty");
        assertThat(admin("send -t absent x --key", "a b").failure(2)).contains("repeat --key");
        assertThat(admin("send -t absent x --property a=").failure(2)).contains("the value of a cannot be empty");
        assertThat(admin("consume -t absent --count 0").failure(2)).contains("--count must be at least 1");
        assertThat(admin("topic").failure(2)).contains("the commands are", "purge");
        assertThat(admin("topic list").out()).doesNotContain("absent");
    }

    @Test
    void followWaitsForTheTopicAndOutlivesARestart(@TempDir Path folder) throws IOException {
        try (LiveBroker own = new LiveBroker(folder)) {
            FakeTerminal screen = FakeTerminal.piped();
            var following = CompletableFuture.supplyAsync(
                    () -> own.run(AdminMain::new, screen, "consume -t live -g g --follow --count 2"));
            await().until(() -> screen.err().contains("does not exist yet"));
            own.run(AdminMain::new, FakeTerminal.piped(), "send -t live one").lines();
            await().until(() -> screen.out().contains("one"));

            own.close();
            await().until(() -> screen.err().contains("trying again"));
            assertThat(own.run(AdminMain::new, FakeTerminal.piped(), "send -t live x")
                            .failure(1))
                    .contains("no name service responds at " + own.nameService());
            own.startAgain();
            own.run(AdminMain::new, FakeTerminal.piped(), "send -t live two").lines();

            await().until(following::isDone);
            assertThat(following.join().lines()).containsExactly("one", "two");
            assertThat(own.run(AdminMain::new, FakeTerminal.piped(), "consume -t live -g g")
                            .lines())
                    .isEmpty();
        }
    }

    private static void sendRaw(String topic, int sysFlag, byte[] body) throws IOException {
        Frame request = new SendRequest("p", topic, 1, 0, sysFlag, 0, 0, "", 0, false).encode(body);
        assertThat(LiveBroker.call(broker.address(), request).code()).isZero();
    }

    private static FakeTerminal input(byte[] bytes) {
        return new FakeTerminal(bytes, false, Map.of());
    }

    private static Outcome admin(String words, String... more) {
        return broker.run(AdminMain::new, FakeTerminal.piped(), words, more);
    }

    private static Outcome admin(FakeTerminal terminal, String words) {
        return broker.run(AdminMain::new, terminal, words);
    }
}
