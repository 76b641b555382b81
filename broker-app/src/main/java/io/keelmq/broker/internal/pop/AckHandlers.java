package io.keelmq.broker.internal.pop;

import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BatchAck;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.Lease;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Acknowledges popped messages, and changes how long they stay invisible. */
public record AckHandlers(Topics topics, MessageReader reader, DeliveryService delivery, WaitingPops waiting) {
    private static final int MAX_BATCH = 8192;

    public void ack(Request request) {
        LeaseRequest named = LeaseRequest.decode(request.frame());
        PopHandle handle = PopHandle.decode(named.handle(), named.offset());
        request.answerWhen(
                acknowledge(List.of(leaseOf(named, handle)), handle.ordered()), Weight.LIGHT, done -> Frame.success());
    }

    public void batchAck(Request request) {
        List<BatchAck> acks = BatchAck.decode(request.jsonBody());
        if (acks.stream().mapToLong(ack -> ack.offsets().cardinality()).sum() > MAX_BATCH) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, "a batch may acknowledge at most " + MAX_BATCH + " messages");
        }
        List<Lease> ordered = new ArrayList<>();
        List<Lease> others = new ArrayList<>();
        for (BatchAck ack : acks) {
            String topic = ack.source().topicFor(ack.group(), ack.topic());
            if (topics.find(topic) != null && Names.groupProblem(ack.group()).isEmpty()) {
                ack.offsets().stream()
                        .mapToObj(bit -> new Lease(
                                ack.group(), topic, ack.queueId(), ack.firstOffset() + bit, ack.popTimeMillis()))
                        .forEach(ack.ordered() ? ordered::add : others::add);
            }
        }
        request.answerWhen(
                CompletableFuture.allOf(acknowledge(ordered, true), acknowledge(others, false)),
                Weight.HEAVY,
                done -> Frame.success());
    }

    private CompletableFuture<Void> acknowledge(List<Lease> leases, boolean ordered) {
        CompletableFuture<Void> done = delivery.acknowledge(leases, ordered);
        return ordered ? done.thenRun(() -> leases.forEach(this::wakePops)) : done;
    }

    private void wakePops(Lease lease) {
        waiting.onVisible(lease.topic(), lease.queueId());
    }

    public void changeInvisibleTime(Request request) {
        Fields fields = request.frame();
        LeaseRequest named = LeaseRequest.decode(fields);
        PopHandle handle = PopHandle.decode(named.handle(), named.offset());
        Lease lease = leaseOf(named, handle);
        request.answerWhen(
                delivery.extend(
                        lease,
                        PopHandler.checkInvisible(fields.int64("invisibleTime")),
                        handle.ordered(),
                        !fields.bool("suspend", false)),
                Weight.LIGHT,
                extended -> {
                    if (extended.isEmpty()) {
                        return Frame.response(ResponseCode.NO_MESSAGE)
                                .remark("the message was acknowledged, or its invisible time has run out");
                    }
                    if (handle.ordered()) {
                        wakePops(lease);
                    }
                    return Frame.success()
                            .field("popTime", extended.get().popTimeMillis())
                            .field(
                                    "invisibleTime",
                                    extended.get().untilMillis()
                                            - extended.get().popTimeMillis())
                            .field("reviveQid", PopHandle.reviveQueue(handle.ordered()));
                });
    }

    /** A client that does not know the marker 2 names the popped topic in place of its retry topic. */
    private static String holderOf(LeaseRequest named, PopHandle handle) {
        return handle.source() == PopSource.RETRIES
                        && Names.parsePopRetryTopic(named.topic()).isEmpty()
                ? Names.popRetryTopic(named.group(), named.topic())
                : named.topic();
    }

    private Lease leaseOf(LeaseRequest named, PopHandle handle) {
        TopicConfig topic = topics.require(holderOf(named, handle));
        int queueId = named.queueId();
        if (queueId < 0 || queueId >= topic.queues()) {
            throw Topics.noSuchQueue(topic.name(), queueId, topic.queues());
        }
        // Below the lowest offset it may still be leased: it then outlives its file.
        if (handle.offset() < 0 || handle.offset() > reader.maxOffset(topic.name(), queueId)) {
            throw new ProtocolException(ResponseCode.NO_MESSAGE, "the offset lies outside the queue");
        }
        String group = named.group();
        Names.groupProblem(group).ifPresent(problem -> {
            throw new ProtocolException(ResponseCode.NO_SUCH_GROUP, problem);
        });
        return new Lease(group, topic.name(), queueId, handle.offset(), handle.popTimeMillis());
    }
}
