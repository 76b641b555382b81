package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Serves POP requests, which share a topic among a group's consumers by leasing each message separately. It reads the
 * messages first, and takes the delivery lock only to lease them. Thread-safe.
 */
public final class PopService {
    private final DeliveryWriter deliveryWriter;
    private final PopReader reader;
    private final LeaseManager leases;
    private final OrderedPopService ordered;
    private final MetadataStore metadata;
    private final Time time;
    private final AtomicInteger turns = new AtomicInteger();

    public PopService(
            DeliveryWriter deliveryWriter,
            PopReader reader,
            LeaseManager leases,
            OrderedPopService ordered,
            MetadataStore metadata,
            Time time) {
        this.deliveryWriter = deliveryWriter;
        this.reader = reader;
        this.leases = leases;
        this.ordered = ordered;
        this.metadata = metadata;
        this.time = time;
    }

    CompletableFuture<PopResult> pop(PopQuery query, ResponseBudget budget) throws IOException {
        deliveryWriter.catchUp();
        Topic topic = metadata.topic(query.topic());
        PopOperation pop = new PopOperation(query, topic, budget, time.epochMillis());
        if (topic == null) {
            return pop.finish();
        }
        reader.begin(query, topic);
        try {
            Topic retries = metadata.topic(Names.popRetryTopic(query.group(), query.topic()));
            if (retries != null) { // an ordered pop has retries too if the group consumed in another way before
                take(pop, retries, 0, true);
            }
            int queues = query.queueId() < 0 ? topic.config().readQueues() : 1;
            int turn = turns.incrementAndGet();
            for (int i = 0; i < queues; i++) {
                take(pop, topic, query.queueId() < 0 ? Math.floorMod(turn + i, queues) : query.queueId(), false);
            }
        } catch (PopOperation.OutOfBudget e) {
            pop.addRemaining(1);
        } catch (IOException e) {
            if (pop.isEmpty()) { // otherwise return what is already leased, and let the next pop fail
                throw e;
            }
            pop.addRemaining(1);
        }
        return pop.finish();
    }

    private void take(PopOperation pop, Topic topic, int queueId, boolean retry) throws IOException {
        OffsetKey key = new OffsetKey(pop.query.group(), topic.name(), queueId);
        // Retries have already passed a filter, though perhaps another consumer's.
        ReadFilter selector =
                retry ? new ReadFilter(null, null, pop.query.selector().groupPolicy()) : pop.query.selector();
        reader.releaseReset(key);
        if (pop.query.ordered()) {
            ordered.take(pop, key, retry, selector);
        } else {
            takeShared(pop, topic, key, retry, selector);
        }
    }

    private void takeShared(PopOperation pop, Topic topic, OffsetKey key, boolean retry, ReadFilter selector)
            throws IOException {
        int queueId = key.queueId();
        long from = reader.offsetOf(key);
        if (pop.isFull() || from == reader.end(key)) {
            pop.addRemaining(reader.end(key) - from);
            return;
        }
        reader.requireOffset(key, topic);
        PopReader.Found found = reader.read(pop, key, from, pop.messagesLeft(), selector);
        StateChange.AdvanceOffset advance = new StateChange.AdvanceOffset(key, from, found.next());
        if (from != found.next()
                && !pop.writeIf(
                        deliveryWriter,
                        () -> reader.offsetOf(key) == from,
                        () -> leases.start(topic, advance, found.records(), pop.nowMillis, pop.untilMillis()))) {
            return;
        }
        pop.add(
                retry,
                queueId,
                found.records().stream()
                        .map(record -> new PopResult.Message(record, 0))
                        .toList());
        pop.addRemaining(reader.end(key) - found.next());
    }
}
