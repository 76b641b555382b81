package io.keelmq.remoting.internal.connection;

import static java.util.Objects.requireNonNull;

import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.session.Session;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a handler the request that its connection is serving. It is reused, so it is valid only until the handler returns. */
public final class Request {
    /** A lock request for 10,000 queues with the longest names fits. Once parsed, a body takes many times its size. */
    static final int MAX_JSON_BODY_BYTES = 2 << 20;

    private final RemotingConnection connection;
    private final FrameView frame;
    private final int maxJsonDepth;
    private @Nullable Session session;
    private boolean postponed;
    private boolean repeated;
    private @Nullable Throwable failedPrecondition;

    Request(RemotingConnection connection, FrameView frame, int maxJsonDepth) {
        this.connection = connection;
        this.frame = frame;
        this.maxJsonDepth = maxJsonDepth;
    }

    /** Starts on the next frame. Returns the failure of the work that it was postponed for, or null. */
    @Nullable
    Throwable begin() {
        Throwable failure = failedPrecondition;
        failedPrecondition = null;
        repeated = postponed;
        postponed = false;
        return failure;
    }

    void setPrincipal(Principal principal) {
        if (session == null || session.principal() != principal) {
            session = new Session(principal, connection);
        }
    }

    boolean isPostponed() {
        return postponed;
    }

    public RemotingConnection connection() {
        return connection;
    }

    public FrameView frame() {
        return frame;
    }

    /** Unlike the request, this stays valid. */
    public Session session() {
        return requireNonNull(session);
    }

    public Principal principal() {
        return session().principal();
    }

    /** Whether this is the second attempt at the request, after {@link #retryAfter}. */
    public boolean isRepeated() {
        return repeated;
    }

    public byte[] jsonBody() {
        byte[] body = smallBody();
        JsonBody.checkLimits(body, maxJsonDepth);
        return body;
    }

    public byte[] smallBody() {
        if (frame.bodyBytes() > MAX_JSON_BODY_BYTES) {
            throw bodyTooLarge();
        }
        return frame.copyBody();
    }

    ProtocolException bodyTooLarge() {
        return ProtocolException.invalidFormat(
                "the body has %d bytes, and the limit is %d".formatted(frame.bodyBytes(), MAX_JSON_BODY_BYTES));
    }

    public Responder responder() {
        return new Responder(connection, frame.opaque(), frame.isOneWay());
    }

    public void respond(Frame response) {
        responder().send(response);
    }

    /** Responds when the work is done. Until then its weight counts against the connection. */
    public <T> void respondWhen(CompletableFuture<T> work, RequestWeight weight, Function<? super T, Frame> response) {
        Responder responder = responder();
        if (work.isDone() && !work.isCompletedExceptionally()) {
            responder.send(response.apply(work.join()));
        } else {
            connection.await(work.thenApply(response), weight, responder::send, responder::fail, unsent -> {});
        }
    }

    /** Responds with a plain success when a change is done. The connection's later requests wait, and so see its effect. */
    public void respondAfterChange(CompletableFuture<?> change) {
        respondWhen(change, RequestWeight.EXCLUSIVE, done -> Frame.success());
    }

    /** Handles this request again when the work is done, ahead of all later ones. If the work fails, so does the request. */
    public void retryAfter(CompletableFuture<?> work) {
        postponed = true;
        connection.await(
                work, RequestWeight.EXCLUSIVE, done -> {}, failure -> failedPrecondition = failure, done -> {});
    }
}
