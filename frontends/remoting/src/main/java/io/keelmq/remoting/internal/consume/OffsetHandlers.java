package io.keelmq.remoting.internal.consume;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.offsets.ConsumerOffsetService;
import io.keelmq.core.internal.offsets.QueueOffsetService;
import io.keelmq.core.internal.offsets.ResetSpec;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.OffsetAtTimeRequest;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.protocol.internal.request.ResetOffsetsRequest;
import io.keelmq.protocol.internal.request.StoreTimeResponse;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the requests for the bounds of queues, and those that read, commit and reset the offsets of consumer groups. */
public record OffsetHandlers(QueueOffsetService queues, ConsumerOffsetService offsets, String brokerName) {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetHandlers.class);

    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.QUERY_OFFSET, this::committed)
                .add(RequestCode.COMMIT_OFFSET, this::commit)
                .add(RequestCode.RESET_OFFSETS, this::reset)
                .add(RequestCode.MIN_OFFSET, this::min)
                .add(RequestCode.MAX_OFFSET, this::max)
                .add(RequestCode.OFFSET_AT_TIME, this::atTime)
                .add(RequestCode.EARLIEST_STORE_TIME, this::earliestStoreTime);
    }

    private void committed(Request request) {
        QueryOffsetRequest query = QueryOffsetRequest.decode(request.frame());
        OptionalLong offset;
        try {
            offset = offsets.committed(
                    request.session(), query.group(), query.topic(), query.queueId(), fallbackOf(query, request));
        } catch (RuntimeException e) {
            if (e instanceof BrokerException refusal && refusal.status() == Status.NOT_AUTHORIZED) {
                throw refusal;
            }
            // RocketMQ 4 takes any error response to mean "no offset", and would skip the backlog.
            LOG.error("A committed offset could not be read; closing the connection from {}", request.connection(), e);
            request.connection().closeAfterResponses();
            return;
        }
        request.respond(
                offset.isPresent()
                        ? responseOf(offset.getAsLong())
                        : Frame.response(ResponseCode.NOT_FOUND)
                                .remark("the group has committed no offset for this queue"));
    }

    private static ConsumerOffsetService.IfUncommitted fallbackOf(QueryOffsetRequest query, Request request) {
        if (!query.zeroIfNotFound()) {
            return ConsumerOffsetService.IfUncommitted.NONE;
        }
        // The C++ client has no time to search for, and would never read the queue.
        return ClientVersion.of(request.frame()).language().equals("CPP")
                ? ConsumerOffsetService.IfUncommitted.ZERO_IF_YOUNG
                : ConsumerOffsetService.IfUncommitted.ZERO_IF_YOUNG_UNLESS_TIMED;
    }

    private void commit(Request request) {
        CommitOffsetRequest commit = CommitOffsetRequest.decode(request.frame());
        boolean awaited = !request.frame().isOneWay();
        request.respondWhen(
                offsets.commit(
                        request.session(), commit.group(), commit.topic(), commit.queueId(), commit.offset(), awaited),
                RequestWeight.LIGHT,
                done -> Frame.success());
    }

    private void reset(Request request) {
        ResetOffsetsRequest reset = ResetOffsetsRequest.decode(request.frame());
        ResetSpec spec =
                new ResetSpec(reset.group(), reset.topic(), reset.queueId(), reset.offset(), reset.epochMillis());
        request.respondWhen(offsets.reset(request.principal(), spec), RequestWeight.HEAVY, targets -> {
            Map<MessageQueue, Long> table = new LinkedHashMap<>();
            targets.forEach(
                    (queueId, offset) -> table.put(new MessageQueue(spec.topic(), brokerName, queueId), offset));
            return Frame.success().body(QueueTable.encode(table, Map.of()));
        });
    }

    private void min(Request request) {
        QueueRequest queue = QueueRequest.decode(request.frame());
        request.respond(responseOf(queues.minOffset(request.principal(), queue.topic(), queue.queueId())));
    }

    private void max(Request request) {
        QueueRequest queue = QueueRequest.decode(request.frame());
        request.respondWhen(
                queues.maxOffset(request.principal(), queue.topic(), queue.queueId()),
                RequestWeight.LIGHT,
                OffsetHandlers::responseOf);
    }

    private void atTime(Request request) {
        OffsetAtTimeRequest search = OffsetAtTimeRequest.decode(request.frame());
        request.respondWhen(
                queues.offsetAt(
                        request.principal(), search.topic(), search.queueId(), search.epochMillis(), search.upper()),
                RequestWeight.LIGHT,
                OffsetHandlers::responseOf);
    }

    private void earliestStoreTime(Request request) {
        QueueRequest queue = QueueRequest.decode(request.frame());
        request.respondWhen(
                queues.earliestStoreTime(request.principal(), queue.topic(), queue.queueId()),
                RequestWeight.LIGHT,
                time -> new StoreTimeResponse(time).encode());
    }

    private static Frame responseOf(long offset) {
        return new OffsetResponse(offset).encode();
    }
}
