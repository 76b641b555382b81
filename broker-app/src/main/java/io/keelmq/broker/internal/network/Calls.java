package io.keelmq.broker.internal.network;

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

/** The broker's requests to one client that wait for their answers. Event loop only. */
final class Calls {
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Loop loop;
    private final Consumer<Frame> writer;
    private final Map<Integer, CompletableFuture<Frame>> unanswered = new HashMap<>();
    private int lastOpaque;

    Calls(Loop loop, Consumer<Frame> writer) {
        this.loop = loop;
        this.writer = writer;
    }

    void start(Frame request, CompletableFuture<Frame> answer) {
        int opaque = ++lastOpaque;
        unanswered.put(opaque, answer);
        ScheduledFuture<?> timeout =
                loop.schedule(() -> fail(opaque, "the client did not answer in time"), TIMEOUT_NANOS);
        var unused = answer.whenComplete((frame, failure) -> timeout.cancel(false));
        writer.accept(request.opaque(opaque));
    }

    /** One that nobody waits for is dropped. So is a large body, which may not have arrived. */
    void answered(FrameView response) {
        CompletableFuture<Frame> answer = unanswered.remove(response.opaque());
        if (answer != null) {
            answer.complete(
                    response.bodyBytes() > Request.MAX_JSON_BODY_BYTES
                            ? Frame.response(ResponseCode.SYSTEM_ERROR).remark("the client's answer is too large")
                            : response.toFrame());
        }
    }

    void failAll() {
        List.copyOf(unanswered.keySet()).forEach(opaque -> fail(opaque, "the client is gone"));
    }

    private void fail(int opaque, String cause) {
        CompletableFuture<Frame> answer = unanswered.remove(opaque);
        if (answer != null) {
            answer.completeExceptionally(new IOException(cause));
        }
    }
}
