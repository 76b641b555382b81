package io.keelmq.protocol.internal.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.Frames;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.util.Arrays;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestsTest {
    private static <T> void survives(T value, Function<T, Frame> encode, Function<Fields, T> decode) {
        for (HeaderEncoding encoding : HeaderEncoding.values()) {
            assertThat(decode.apply(Frames.view(FrameWriter.encode(encode.apply(value), encoding))))
                    .isEqualTo(value);
        }
    }

    @Test
    void whatOneEndEncodesTheOtherDecodes() {
        survives(PullRequest.of("g", "t", 1, 2, 3, 4, "a || b"), PullRequest::encode, PullRequest::decode);
        survives(new PullRequest("g", "t", 1, 2, 3, 4, 0, 0, null, "TAG", 7), PullRequest::encode, PullRequest::decode);
        survives(
                new CommitOffsetRequest("g", "t", 1, Long.MAX_VALUE),
                CommitOffsetRequest::encode,
                CommitOffsetRequest::decode);
        survives(new QueryOffsetRequest("g", "t", 1, false), QueryOffsetRequest::encode, QueryOffsetRequest::decode);
        survives(new OffsetAtTimeRequest("t", 1, 2, true), OffsetAtTimeRequest::encode, OffsetAtTimeRequest::decode);
        survives(
                new PutTopicRequest("t", 1, 2, 4, "MULTI_TAG", 3, true, ""),
                PutTopicRequest::encode,
                PutTopicRequest::decode);
        survives(new ViewMessageRequest(null, 9), ViewMessageRequest::encode, ViewMessageRequest::decode);
        survives(new DeleteGroupRequest("g", true), DeleteGroupRequest::encode, DeleteGroupRequest::decode);
        survives(new UnregisterRequest("c", "g", "p"), UnregisterRequest::encode, UnregisterRequest::decode);
        for (KeyQueryRequest.Kind kind : KeyQueryRequest.Kind.values()) {
            survives(new KeyQueryRequest("t", kind, "订单", 1, 2, 3), KeyQueryRequest::encode, KeyQueryRequest::decode);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {RequestCode.SEND, RequestCode.SEND_LONG_NAMES})
    void aSendReadsAlikeUnderShortAndLongNames(int code) {
        Frame frame = new SendRequest("g", "t", 4, 3, 1, 99, 7, "a\1b\2", 2, true)
                .encode(code, new byte[] {1})
                .field(code == RequestCode.SEND ? "l" : "maxReconsumeTimes", 16);
        FrameView send = Frames.view(FrameWriter.encode(frame, HeaderEncoding.JSON));

        assertThat(Arrays.stream(SendField.values()).map(field -> field.text(send)))
                .containsExactly("g", "t", "TBW102", "4", "3", "1", "99", "7", "a\1b\2", "2", "16", "true");
    }

    @Test
    void handWrittenResponsesAreOrdinaryFrames() {
        ByteSink out = new ByteSink();
        int start = SendResponse.begin(out, ResponseCode.SUCCESS, -5);
        SendResponse.end(out.hex(255), start, 3, 1L << 40, "xa\"\1x".getBytes(UTF_8), 1, 4);
        Frame sent = Frames.read(out.toArray());
        new PullResponse(5, 1, 9).writeHeader(out.clear(), ResponseCode.PULL_NO_MATCH, 6, 1);
        Frame pulled = Frames.read(out.int8(42).toArray());

        assertThat(sent.isResponse()).isTrue();
        assertThat(sent.opaque()).isEqualTo(-5);
        assertThat(SendResponse.decode(sent)).isEqualTo(new SendResponse("00000000000000FF", 3, 1L << 40, false));
        assertThat(sent.find("transactionId")).isEqualTo("a\"\1");
        assertThat(PullResponse.decode(pulled)).isEqualTo(new PullResponse(5, 1, 9));
        assertThat(pulled.find("suggestWhichBrokerId")).isEqualTo("0");
        assertThat(pulled.body()).containsExactly(42);
    }

    @Test
    void aFrameThatPeersWouldRefuseIsNotWritten() {
        assertThatThrownBy(() -> Frames.overTheWire(Frame.success().body(new byte[FrameLayout.MAX_FRAME_BYTES])))
                .hasMessageContaining("too large");
        assertThatThrownBy(() -> FrameWriter.encode(Frame.request(200050), HeaderEncoding.BINARY))
                .hasMessageContaining("does not fit");
    }
}
