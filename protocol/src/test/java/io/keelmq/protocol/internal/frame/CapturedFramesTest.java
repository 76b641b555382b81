package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.SendField;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests decoding against frames captured from RocketMQ 4.9.8 and 5.5.0. */
class CapturedFramesTest {
    private static List<JSONObject> captures() throws IOException {
        try (InputStream in = CapturedFramesTest.class.getResourceAsStream("/rocketmq-frames.jsonl")) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(JSON::parseObject)
                    .toList();
        }
    }

    private static byte[] bytesOf(String what) throws IOException {
        JSONObject capture = captures().stream()
                .filter(one -> one.getString("what").startsWith(what))
                .findFirst()
                .orElseThrow();
        return HexFormat.of().parseHex(capture.getString("frameHex"));
    }

    @ParameterizedTest(name = "capture {index}")
    @MethodSource("captures")
    void readsEveryHeader(JSONObject capture) {
        JSONObject header = capture.getJSONObject("header");
        Frame frame = Frames.read(HexFormat.of().parseHex(capture.getString("frameHex")));

        assertThat(frame.code()).isEqualTo(header.getIntValue("code"));
        assertThat(frame.opaque()).isEqualTo(header.getIntValue("opaque"));
        assertThat(frame.flag()).isEqualTo(header.getIntValue("flag"));
        assertThat(frame.remark()).isEqualTo(header.getString("remark"));
        assertThat(frame.fields()).isEqualTo(header.getOrDefault("extFields", Map.of()));
    }

    @Test
    void writesTheBinaryHeaderByteForByte() throws IOException {
        Frame frame = new ConsumerGroupRequest("cg5")
                .encode(RequestCode.GROUP_MEMBERS)
                .opaque(17);

        assertThat(FrameWriter.encode(frame, HeaderEncoding.BINARY))
                .isEqualTo(bytesOf("request: unsigned ROCKETMQ header"));
    }

    @Test
    void readsASendInPlace() throws IOException {
        FrameView send = Frames.view(bytesOf("request: signed send, ROCKETMQ header"));

        assertThat(SendField.TOPIC.text(send)).isEqualTo("Demo");
        assertThat(SendField.BORN_TIME.int64(send)).isEqualTo(1798176955822L);
        assertThat(SendField.BATCH.isTrue(send)).isFalse();
        assertThat(send.copyBody()).asString(UTF_8).isEqualTo("hi");
    }

    @Test
    void readsAPull() throws IOException {
        assertThat(PullRequest.decode(Frames.view(bytesOf("request: pull response with one stored record"))))
                .isEqualTo(new PullRequest("cg5", "T5", 0, 11, 32, 262144, 11, 15000, null, "TAG", 1798175964369L));
    }

    @Test
    void readsABatchAndWritesItBackUnchanged() throws IOException {
        byte[] body = Frames.read(bytesOf("request: batch body")).body();
        ByteSink written = new ByteSink();

        for (BatchBody entry = new BatchBody().wrap(ByteBuffer.wrap(body), 0, body.length); entry.next(); ) {
            String properties = new String(body, entry.propertiesAt(), entry.propertiesBytes(), UTF_8);
            assertThat(properties).contains("UNIQ_KEY");
            BatchBody.write(
                    written,
                    entry.flag(),
                    Arrays.copyOfRange(body, entry.bodyAt(), entry.bodyAt() + entry.bodyBytes()),
                    properties);
        }

        assertThat(written.toArray()).isNotEmpty().isEqualTo(body);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"request: signed send, JSON", "request: signed send, ROCKETMQ", "request: signed route lookup"})
    void checksAndRepeatsRocketMqsSignatures(String what) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(bytesOf(what));
        FrameView view = new FrameView().wrap(bytes, 0, bytes.limit());
        SignatureVerifier check = new SignatureVerifier();

        assertThat(check.matches(view, RequestSigner.keyOf("demo-secret"))).isTrue();
        assertThat(check.matches(view, RequestSigner.keyOf("demo-secreT"))).isFalse();
        Frame unsigned = view.toFrame().field(RequestSigner.SIGNATURE, "none");
        assertThat(new RequestSigner("demo-user", "demo-secret").sign(unsigned).find(RequestSigner.SIGNATURE))
                .isEqualTo(view.find(RequestSigner.SIGNATURE));
    }

    @ParameterizedTest
    @CsvSource({"399,true", "400,false"})
    void onlyOldClientsMayLeaveTheUniqueKeyFlagUnsigned(int version, boolean accepted) {
        Frame query = new RequestSigner("user", "secret")
                .sign(Frame.request(12).field("key", "k"))
                .field("_UNIQUE_KEY_QUERY", true);
        ByteBuffer bytes = ByteBuffer.wrap(FrameWriter.encode(query, HeaderEncoding.BINARY))
                .putShort(FrameLayout.PREFIX_BYTES + 3, (short) version);

        assertThat(new SignatureVerifier()
                        .matches(new FrameView().wrap(bytes, 0, bytes.limit()), RequestSigner.keyOf("secret")))
                .isEqualTo(accepted);
    }

    @Test
    void namesOutsideAsciiAreSignedInJavasOrder() {
        Frame request = new RequestSigner("user", "secret")
                .sign(Frame.request(105)
                        .field("a\uFFFD", "1")
                        .field("a😀", "2")
                        .field("é", "3")
                        .field("a", "4"));
        ByteBuffer bytes = ByteBuffer.wrap(FrameWriter.encode(request, HeaderEncoding.JSON));

        assertThat(new SignatureVerifier()
                        .matches(new FrameView().wrap(bytes, 0, bytes.limit()), RequestSigner.keyOf("secret")))
                .isTrue();
    }
}
