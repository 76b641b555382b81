package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Tests that CommitLog records read back as written, and that their checksums detect damage. */
class RecordTest {
    private static final Host V4 = host("127.0.0.1", 10911);
    private static final Host V6 = host("::1", 40000);

    private static Host host(String address, int port) {
        return Host.of(new InetSocketAddress(address, port));
    }

    private static ByteBuffer record(String topic, MessageDraft draft, Host storeHost) {
        RecordWriter writer = new RecordWriter(storeHost);
        byte[] name = topic.getBytes(US_ASCII);
        ByteBuffer bytes = ByteBuffer.allocate(writer.sizeOf(name, draft));
        assertThat(writer.write(bytes, 0, name, 3, draft)).isEqualTo(bytes.capacity());
        writer.seal(bytes, 0, 41, 4096, 1_700_000_000_000L);
        return bytes;
    }

    private static ByteBuffer sample() {
        MessageDraft draft = new MessageDraft().born(5, V4).body("hello".getBytes(UTF_8));
        draft.properties().addAll(Map.of("TAGS", "paid"));
        return record("orders", draft, V4);
    }

    @Property(tries = 300, seed = "1")
    void readsBackWhatWasWritten(
            @ForAll byte[] body,
            @ForAll int flag,
            @ForAll boolean bornV6,
            @ForAll boolean storeV6,
            @ForAll boolean longTopic) {
        String topic = longTopic ? "%RETRY%" + "g".repeat(200) : "orders";
        MessageDraft draft = new MessageDraft()
                .flag(flag)
                .sysFlag(0x301)
                .born(7, bornV6 ? V6 : V4)
                .reconsumeTimes(2)
                .body(body);
        draft.properties().addAll(Map.of("城市", "杭州 🏠"));
        ByteBuffer bytes = record(topic, draft, storeV6 ? V6 : V4);

        RecordView view = new RecordView();
        assertThat(view.wrap(bytes, 0, bytes.capacity())).isTrue();
        assertThat(bytes.getInt(4)).isEqualTo(longTopic ? 0xDAA320AB : 0xDAA320A7);
        assertThat(view.topic()).isEqualTo(topic);
        assertThat(view.body()).isEqualTo(body);
        assertThat(List.of(view.queueId(), view.flag(), view.reconsumeTimes())).containsExactly(3, flag, 2);
        assertThat(List.of(view.queueOffset(), view.position(), view.bornTimeMillis(), view.storeTimeMillis()))
                .containsExactly(41L, 4096L, 7L, 1_700_000_000_000L);
        assertThat(view.sysFlag()).isEqualTo(0x301 | (bornV6 ? 0x10 : 0) | (storeV6 ? 0x20 : 0));
        assertThat(view.bornHost()).hasToString((bornV6 ? V6 : V4).toString());
        assertThat(view.storeHost()).hasToString((storeV6 ? V6 : V4).toString());
        assertThat(view.properties().toMap()).isEqualTo(Map.of("城市", "杭州 🏠"));
        assertThat(new RecordChecksum().wholeMatches(view)).isTrue();
        assertThat(new RecordChecksum().bodyMatches(view)).isTrue();
    }

    @Test
    void theTrailerHoldsTheCrcLowestDigitFirst() {
        byte[] bytes = sample().array();
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, bytes.length - 20);
        String digits = new StringBuilder("%010d".formatted(crc.getValue() & 0x7FFFFFFF))
                .reverse()
                .toString();

        assertThat(new String(bytes, ISO_8859_1)).endsWith("TAGS\1paid\2__CRC32#\1" + digits + "\2");
    }

    @Test
    void everyFlippedBitIsCaught() {
        byte[] valid = sample().array();
        RecordView view = new RecordView();
        for (int bit = 0; bit < valid.length * 8; bit++) {
            byte[] bytes = valid.clone();
            bytes[bit / 8] = (byte) (bytes[bit / 8] ^ (1 << (bit % 8)));
            boolean passes =
                    view.wrap(ByteBuffer.wrap(bytes), 0, bytes.length) && new RecordChecksum().wholeMatches(view);
            assertThat(passes).as("bit %d", bit).isFalse();
        }
    }

    @Test
    void aTruncatedRecordIsRejected() {
        ByteBuffer bytes = sample();
        for (int length = 0; length < bytes.capacity(); length++) {
            assertThat(new RecordView().wrap(bytes.slice(0, length), 0, length)).isFalse();
        }
    }

    @Test
    void anOffsetIdIsHostPortAndPosition() {
        assertThat(V4.offsetId(0x2273)).isEqualTo("7F00000100002A9F0000000000002273");
    }

    @Property(tries = 200, seed = "4")
    void readsBackAnyKeyAndHeaders(@ForAll byte[] key, @ForAll byte[] name, @ForAll byte[] value) {
        List<Header> headers = List.of(new Header(name, value), new Header(name, null), new Header(key, new byte[0]));
        MessageDraft draft = new MessageDraft().key(key).headers(headers);
        RecordView view = RecordView.of(record("t", draft, V4).array());

        assertThat(view.key()).isEqualTo(key);
        assertThat(view.headers()).isEqualTo(headers);
        assertThat(view.properties().text())
                .as("what a RocketMQ client decodes")
                .matches("([!-~]+\1[!-~]+\2){2}");
    }

    @Test
    void binaryFieldsHaveTheDocumentedForm() {
        MessageDraft draft = new MessageDraft()
                .key(new byte[] {-1})
                .headers(List.of(new Header(new byte[] {'a'}, new byte[] {1, 2}), new Header(new byte[0], null)))
                .nullBody();

        assertThat(draft.properties().toMap())
                .isEqualTo(Map.of("__KEEL_KEY", ":/w", "__KEEL_HDRS", "YQ:AQI;;", "__KEEL_NULL_BODY", "1"));
        assertThat(RecordView.of(record("t", draft.deepCopy(), V4).array()).hasNullBody())
                .isTrue();
    }

    @Test
    void aReusedDraftWithoutBinaryFieldsStoresNothingForThem() {
        MessageDraft draft = new MessageDraft()
                .key(new byte[0])
                .headers(List.of(new Header(new byte[0], null)))
                .nullBody();

        assertThat(draft.key(null)
                        .headers(List.of())
                        .body(new byte[0])
                        .properties()
                        .length())
                .isZero();
    }

    @Test
    void malformedBinaryFieldsReadAsAbsent() {
        MessageDraft draft = new MessageDraft().body(new byte[] {1});
        draft.properties().put("__KEEL_KEY", ":?").put("__KEEL_HDRS", "a:b:c;").put("__KEEL_NULL_BODY", "1");
        RecordView view = RecordView.of(record("t", draft, V4).array());

        assertThat(view.key()).isNull();
        assertThat(view.headers()).isEmpty();
        assertThat(view.hasNullBody()).isFalse();
    }
}
