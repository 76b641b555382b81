package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.FrameView;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Which handler serves which request code, on one event loop. */
public final class Routes {
    private final Map<Integer, Handler> handlers = new HashMap<>();
    private final BatchingHandler batching;
    private final int[] batchedCodes;
    private final int maxBodyBytes;
    private final int maxMessageBytes;
    private final Gate gate;

    public Routes(Gate gate, BatchingHandler batching, int maxMessageBytes, int... batchedCodes) {
        this.gate = gate;
        this.maxMessageBytes = maxMessageBytes;
        maxBodyBytes = Math.max(maxMessageBytes, Request.MAX_JSON_BODY_BYTES);
        this.batching = batching;
        this.batchedCodes = batchedCodes.clone();
    }

    public Routes add(int code, Handler handler) {
        if (handlers.putIfAbsent(code, handler) != null) {
            throw new IllegalArgumentException("request " + code + " has two handlers");
        }
        return this;
    }

    public Set<Integer> codes() {
        Set<Integer> codes = new TreeSet<>(handlers.keySet());
        Arrays.stream(batchedCodes).forEach(codes::add);
        return codes;
    }

    /** So large a body is not waited for, and so nothing may look at it. */
    void refuseUnread(FrameView frame) {
        if (frame.bodyBytes() > maxBodyBytes) {
            throw isBatched(frame.code())
                    ? messageTooLarge(frame.bodyBytes(), maxMessageBytes)
                    : Request.tooLarge(frame);
        }
    }

    public static ProtocolException messageTooLarge(int bytes, int maxBytes) {
        return new ProtocolException(
                ResponseCode.MESSAGE_ILLEGAL,
                "the body has %d bytes, and maxMessageSize is %d".formatted(bytes, maxBytes));
    }

    public static ProtocolException notSupported(int code) {
        return new ProtocolException(
                ResponseCode.NOT_SUPPORTED,
                RequestCode.managesUsers(code)
                        ? "KeelMQ's users are managed on the broker's machine, with bin/admin.sh user"
                        : "this version of KeelMQ does not support request code " + code);
    }

    private boolean isBatched(int code) {
        for (int batched : batchedCodes) {
            if (code == batched) {
                return true;
            }
        }
        return false;
    }

    Gate gate() {
        return gate;
    }

    void dispatch(Request request) {
        int code = request.frame().code();
        if (isBatched(code)) {
            batching.handle(request);
            return;
        }
        batching.finishBatch();
        Handler handler = handlers.get(code);
        if (handler == null) {
            throw notSupported(code);
        }
        handler.handle(request);
    }

    int maxBodyBytes() {
        return maxBodyBytes;
    }

    BatchingHandler batching() {
        return batching;
    }
}
