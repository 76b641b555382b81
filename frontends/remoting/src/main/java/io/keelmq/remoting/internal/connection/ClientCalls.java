package io.keelmq.remoting.internal.connection;

import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tracks the requests that the broker has sent to one client, and matches the client's responses to them. Event loop
 * only.
 */
final class ClientCalls {
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final EventLoop loop;
    private final Consumer<Frame> writer;
    private final Map<Integer, CompletableFuture<Frame>> inFlight = new HashMap<>();
    private int lastOpaque;

    ClientCalls(EventLoop loop, Consumer<Frame> writer) {
        this.loop = loop;
        this.writer = writer;
    }

    void start(Frame request, CompletableFuture<Frame> pending) {
        int opaque = ++lastOpaque;
        inFlight.put(opaque, pending);
        ScheduledFuture<?> timeout =
                loop.schedule(() -> fail(opaque, "the client did not respond in time"), TIMEOUT_NANOS);
        var unused = pending.whenComplete((frame, failure) -> timeout.cancel(false));
        writer.accept(request.opaque(opaque));
    }

    /** A response that nobody waits for is dropped. So is a large body, which may have been skipped. */
    void onResponse(FrameView response) {
        CompletableFuture<Frame> pending = inFlight.remove(response.opaque());
        if (pending != null) {
            pending.complete(
                    response.bodyBytes() > Request.MAX_JSON_BODY_BYTES
                            ? Frame.response(ResponseCode.SYSTEM_ERROR).remark("the client's response is too large")
                            : response.toFrame());
        }
    }

    void failAll() {
        List.copyOf(inFlight.keySet()).forEach(opaque -> fail(opaque, "the client is gone"));
    }

    private void fail(int opaque, String cause) {
        CompletableFuture<Frame> pending = inFlight.remove(opaque);
        if (pending != null) {
            pending.completeExceptionally(new IOException(cause));
        }
    }
}
