package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The request that a connection is handling. Valid, like its frame, only until the handler returns. */
public final class Request {
    /** A lock on 10,000 queues with the longest names fits; parsed, a body takes many times its size. */
    static final int MAX_JSON_BODY_BYTES = 2 << 20;

    private final Connection connection;
    private final FrameView frame;
    private Caller caller = Caller.ANYONE;
    private boolean postponed;
    private boolean repeated;
    private @Nullable Throwable failedPrecondition;

    Request(Connection connection, FrameView frame) {
        this.connection = connection;
        this.frame = frame;
    }

    /** False if the frame must be handled again once the connection is ready. */
    boolean handle(Routes routes) {
        repeated = postponed;
        postponed = false;
        if (failedPrecondition != null) {
            reply().fail(failedPrecondition);
            failedPrecondition = null;
            return true;
        }
        try {
            connection.requireTransport();
            routes.refuseUnread(frame);
            caller = routes.gate().identify(this);
            connection.requireSeat();
            routes.gate().authorize(this);
            routes.dispatch(this);
        } catch (RuntimeException e) {
            reply().fail(e);
        }
        return !postponed;
    }

    public Connection connection() {
        return connection;
    }

    public FrameView frame() {
        return frame;
    }

    /** Whether it has been here before, and is back after {@link #retryAfter}. */
    public boolean isRepeated() {
        return repeated;
    }

    /** It stays valid, unlike the request. */
    public Caller caller() {
        return caller;
    }

    public byte[] jsonBody() {
        byte[] body = smallBody();
        JsonBody.checkLimits(body, connection.loop().limits().maxJsonDepth());
        return body;
    }

    public byte[] smallBody() {
        if (frame.bodyBytes() > MAX_JSON_BODY_BYTES) {
            throw tooLarge(frame);
        }
        return frame.copyBody();
    }

    static ProtocolException tooLarge(FrameView frame) {
        return ProtocolException.invalidFormat(
                "the body has %d bytes, and the limit is %d".formatted(frame.bodyBytes(), MAX_JSON_BODY_BYTES));
    }

    /** For an answer after the handler has returned. */
    public Reply reply() {
        return new Reply(connection, frame.opaque(), frame.isOneWay());
    }

    public void answer(Frame answer) {
        reply().send(answer);
    }

    /** Answers when the work is done. Until then its weight counts against the connection. */
    public <T> void answerWhen(CompletableFuture<T> work, Weight weight, Function<? super T, Frame> answer) {
        Reply reply = reply();
        connection.await(work.thenApply(answer), weight, reply::send, reply::fail, unsent -> {});
    }

    /** Handles this request again when the work is done, ahead of all later ones. If the work fails, so does it. */
    public void retryAfter(CompletableFuture<?> work) {
        postponed = true;
        connection.await(work, Weight.EXCLUSIVE, done -> {}, failure -> failedPrecondition = failure, done -> {});
    }
}
