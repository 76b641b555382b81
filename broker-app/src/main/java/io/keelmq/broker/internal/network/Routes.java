package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.HashMap;
import java.util.Map;

/** Which handler serves which request code, on one event loop. */
public final class Routes {
    private final Map<Integer, Handler> handlers = new HashMap<>();
    private final BatchingHandler batching;
    private final int[] batchedCodes;
    private final int maxBodyBytes;

    /** The batching handler must refuse a body over {@code maxBatchedBodyBytes} unread: it may not have arrived. */
    public Routes(BatchingHandler batching, int maxBatchedBodyBytes, int... batchedCodes) {
        maxBodyBytes = Math.max(maxBatchedBodyBytes, Request.MAX_JSON_BODY_BYTES);
        this.batching = batching;
        this.batchedCodes = batchedCodes.clone();
    }

    public Routes add(int code, Handler handler) {
        if (handlers.putIfAbsent(code, handler) != null) {
            throw new IllegalArgumentException("request " + code + " has two handlers");
        }
        return this;
    }

    void dispatch(Request request) {
        int code = request.frame().code();
        for (int batched : batchedCodes) {
            if (code == batched) {
                batching.handle(request);
                return;
            }
        }
        batching.finishBatch();
        Handler handler = handlers.get(code);
        if (handler == null) {
            throw new ProtocolException(
                    ResponseCode.NOT_SUPPORTED, "this version of KeelMQ does not support request code " + code);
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
