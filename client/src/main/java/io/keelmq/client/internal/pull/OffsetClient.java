package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.OffsetAtTimeRequest;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Queries the offset range of queues, and reads and commits the offsets of consumer groups. Thread-safe. */
public final class OffsetClient {
    private final BrokerClient brokers;

    public OffsetClient(BrokerClient brokers) {
        this.brokers = brokers;
    }

    /** Returns the lowest offset that can still be read. */
    public CompletableFuture<Long> start(TopicQueue queue) {
        return bound(queue, RequestCode.MIN_OFFSET);
    }

    /** Returns the offset that the next stored message will get. */
    public CompletableFuture<Long> end(TopicQueue queue) {
        return bound(queue, RequestCode.MAX_OFFSET);
    }

    public CompletableFuture<Long> at(TopicQueue queue, Instant time) {
        if (time.equals(Instant.MIN) || time.equals(Instant.MAX)) {
            return time.equals(Instant.MIN) ? start(queue) : end(queue);
        }
        Frame request = new OffsetAtTimeRequest(queue.topic(), queue.id(), time.toEpochMilli(), false).encode();
        return brokers.call(queue.broker(), request, response -> offsetIn(queue, response));
    }

    /**
     * Returns the offset from which on no message was stored at or before this time, even if the broker's clock has
     * gone back.
     */
    public CompletableFuture<Long> after(TopicQueue queue, Instant time) {
        Frame request = new OffsetAtTimeRequest(queue.topic(), queue.id(), time.toEpochMilli(), true).encode();
        return brokers.call(queue.broker(), request, response -> offsetIn(queue, response))
                .thenCombine(end(queue), (last, end) -> Math.min(last + 1, end));
    }

    private CompletableFuture<Long> bound(TopicQueue queue, int code) {
        return brokers.call(
                queue.broker(),
                new QueueRequest(queue.topic(), queue.id()).encode(code),
                response -> offsetIn(queue, response));
    }

    /** Returns the next offset that the group will read; empty if it has never committed one. */
    public CompletableFuture<OptionalLong> committed(String group, TopicQueue queue) {
        Frame request = new QueryOffsetRequest(group, queue.topic(), queue.id(), false).encode();
        return brokers.call(
                queue.broker(),
                request,
                response -> response.code() == ResponseCode.NOT_FOUND
                        ? OptionalLong.empty()
                        : OptionalLong.of(offsetIn(queue, response)));
    }

    /** Completes with the offset once the broker has accepted it. */
    public CompletableFuture<Long> commit(String group, TopicQueue queue, long offset) {
        return brokers.call(
                queue.broker(),
                new CommitOffsetRequest(group, queue.topic(), queue.id(), offset).encode(),
                response -> {
                    BrokerClient.requireSuccess("commit the offset of group " + group + " in " + queue, response);
                    return offset;
                });
    }

    private static long offsetIn(TopicQueue queue, Frame response) throws ErrorResponseException {
        return OffsetResponse.decode(BrokerClient.requireSuccess("get an offset of " + queue, response))
                .offset();
    }
}
