package io.keelmq.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.keelmq.protocol.internal.frame.SignatureVerifier;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.EndTransactionRequest;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.RecallRequest;
import io.keelmq.protocol.internal.request.ResetOffsetsRequest;
import io.keelmq.protocol.internal.request.SendBackRequest;
import io.keelmq.protocol.internal.request.SendField;
import io.keelmq.protocol.internal.request.SendPositions;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Fuzzes request headers: a header must not depend on earlier ones, must survive re-encoding, and must not crash a
 * request decoder.
 */
final class HeaderTarget implements FuzzTarget {
    private static final List<Consumer<FrameView>> DECODERS = List.of(
            ClientVersion::of,
            frame -> new SignatureVerifier().matches(frame, RequestSigner.keyOf("secret")),
            PullRequest::decode,
            PopRequest::decode,
            KeyQueryRequest::decode,
            PutTopicRequest::decode,
            SendBackRequest::decode,
            EndTransactionRequest::decode,
            ResetOffsetsRequest::decode,
            SendResponse::decode,
            answer -> SendPositions.decode(answer, 2),
            frame -> PopHandle.decode(LeaseRequest.decode(frame).handle(), 0),
            frame -> RecallHandle.decode(RecallRequest.decode(frame).handle()),
            SendField.QUEUE_ID::int32,
            SendField.BORN_TIME::int64,
            SendField.BATCH::isTrue);

    private final HeaderEncoding encoding;
    private final FrameView used = new FrameView();

    HeaderTarget(HeaderEncoding encoding) {
        this.encoding = encoding;
    }

    static List<Frame> samples() {
        return List.of(
                new SendRequest("shop", "orders", 4, 0, 0, 1234, 0, "TAGS\1né \"😀\"\2", 0, false).encode(new byte[3]),
                PullRequest.of("billing", "orders", 0, 5, 32, 1000, "a || b").encode(),
                new CommitOffsetRequest("billing", "orders", 0, 1)
                        .encode()
                        .field("offset", 1)
                        .field("extraInfo", "0 1 2 0 0 broker-a 0 1"),
                new RequestSigner("shop", "secret")
                        .sign(Frame.request(RequestCode.ROUTE)
                                .field("topic", "orders")
                                .field("_UNIQUE_KEY_QUERY", true)),
                new RecallRequest("orders", new RecallHandle("orders", "broker-a", 1000, "AB").encode()).encode("shop"),
                new SendResponse("AB,CD", 0, 7, true)
                        .encode("id", null)
                        .field("places", "0:1,1:2")
                        .remark("a\nremark"));
    }

    static List<Object> contentOf(Frame frame) {
        return Arrays.asList(
                frame.code(),
                frame.opaque(),
                frame.isResponse(),
                frame.isOneWay(),
                frame.remark(),
                frame.fields(),
                Arrays.hashCode(frame.body()));
    }

    @Override
    public List<byte[]> seeds() {
        return samples().stream()
                .map(frame -> FrameWriter.encode(frame.body(new byte[0]), encoding))
                .map(bytes -> Arrays.copyOfRange(bytes, FrameLayout.PREFIX_BYTES, bytes.length))
                .toList();
    }

    @Override
    public void test(byte[] header) {
        byte[] bytes = new ByteSink()
                .int32(Integer.BYTES + header.length)
                .int32((encoding == HeaderEncoding.BINARY ? 1 << 24 : 0) | header.length)
                .put(header)
                .toArray();
        Optional<Frame> frame = read(used, bytes);
        assertThat(read(new FrameView(), bytes).map(HeaderTarget::contentOf))
                .isEqualTo(frame.map(HeaderTarget::contentOf));
        if (frame.isPresent()) {
            DECODERS.forEach(decoder -> FuzzTarget.mayRefuse(() -> decoder.accept(used)));
            assertThat(read(used, FrameWriter.encode(frame.get(), HeaderEncoding.JSON))
                            .map(HeaderTarget::contentOf))
                    .isEqualTo(frame.map(HeaderTarget::contentOf));
            checkSigning(frame.get());
        }
    }

    private void checkSigning(Frame frame) {
        if (frame.fields().size() < 250) { // the two that are added must fit
            read(used, FrameWriter.encode(new RequestSigner("shop", "secret").sign(frame), HeaderEncoding.JSON));
            assertThat(new SignatureVerifier().matches(used, RequestSigner.keyOf("secret")))
                    .isTrue();
        }
    }

    private static Optional<Frame> read(FrameView view, byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        try {
            return Optional.of(
                    view.wrap(buffer, 0, FrameLayout.frameBytes(buffer, 0)).toFrame());
        } catch (MalformedFrameException e) {
            return Optional.empty();
        }
    }
}
