package io.keelmq.store.internal.delivery;

import static java.util.Objects.requireNonNullElse;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.dedup.RecentIds;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.support.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stores a send unless its topic already has the same message id within the de-duplication window. It looks ids up in
 * the key index, for the sends that {@link io.keelmq.store.internal.dedup.DuplicateFilter} cannot tell to be new. Callers hold the delivery lock.
 */
public final class Deduplicator {
    private record StoredCopy(int queueId, long offset, long position, long timerOutMillis) {}

    private final Appender appender;
    private final Flusher flusher;
    private final PendingReader pendingReader;
    private final MessageLookup lookups;
    private final RecentIds recentIds;
    private final Time time;
    private final AppendBatch batch;

    public Deduplicator(
            Appender appender,
            Flusher flusher,
            PendingReader pendingReader,
            MessageLookup lookups,
            RecentIds recentIds,
            Time time) {
        this.recentIds = recentIds;
        this.appender = appender;
        this.flusher = flusher;
        this.pendingReader = pendingReader;
        this.lookups = lookups;
        this.time = time;
        this.batch = appender.newBatch();
    }

    CompletableFuture<DeduplicatedSend.Receipt> store(DeduplicatedSend send) throws IOException {
        long windowMillis = send.topic().dedupWindowMillis();
        Map<String, Integer> firstWithId = new HashMap<>();
        List<MessageDraft> messages = send.messages();
        StoredCopy[] locations = new StoredCopy[messages.size()];
        int[] sameAs = new int[messages.size()];
        List<Integer> fresh = new ArrayList<>();
        for (int i = 0; i < messages.size(); i++) {
            String id = windowMillis == 0 ? null : messages.get(i).properties().value(PropertyName.UNIQ_KEY);
            sameAs[i] = id == null ? i : requireNonNullElse(firstWithId.putIfAbsent(id, i), i);
            if (sameAs[i] == i) {
                long fromMillis = send.unseen().searchFromMillis(i, time.epochMillis(), windowMillis);
                StoredCopy earlier = id == null ? null : find(send, id, fromMillis);
                if (earlier == null) {
                    fresh.add(i);
                } else {
                    locations[i] = earlier;
                }
            }
        }
        // Even if all are duplicates, the first send may still be waiting for its flush.
        CompletableFuture<Void> durable = !fresh.isEmpty()
                ? append(send, fresh, locations)
                : send.topic().isSync() ? flusher.whenFlushed() : DeliveryWriter.done();
        DeduplicatedSend.Receipt receipt = new DeduplicatedSend.Receipt(
                Arrays.stream(sameAs)
                        .mapToObj(i -> new DeduplicatedSend.Location(
                                locations[i].queueId(), locations[i].offset(), locations[i].position()))
                        .toList(),
                locations[0].timerOutMillis());
        return durable.thenApply(done -> receipt);
    }

    /** Searches the pending topic and the destination, because a timer may have fired between two attempts. */
    private @Nullable StoredCopy find(DeduplicatedSend send, String id, long fromMillis) throws IOException {
        List<StoredCopy> found = new ArrayList<>();
        var unused = recentIds.mayHavePending(send.topic())
                && lookups.anyWithId(Names.PENDING_TOPIC, id, fromMillis, record -> {
                    if (send.topic().equals(pendingReader.destinationOf(record))) {
                        found.add(locationOf(
                                record, PendingRecord.queueIdOf(record), PendingRecord.originalPositionOf(record)));
                    }
                    return false;
                });
        if (found.isEmpty()) {
            unused = lookups.anyWithId(
                    send.topic().name(),
                    id,
                    fromMillis,
                    record -> found.add(locationOf(record, record.queueId(), record.position())));
        }
        // If a record has been copied, use the oldest copy that is left.
        return found.isEmpty() ? null : found.get(found.size() - 1);
    }

    private static StoredCopy locationOf(RecordView record, int queueId, long position) {
        return new StoredCopy(
                queueId, record.queueOffset(), position, record.properties().number(MessageProperties.TIMER_OUT, -1));
    }

    private CompletableFuture<Void> append(DeduplicatedSend send, List<Integer> fresh, StoredCopy[] locations)
            throws IOException {
        try {
            if (send.pendingKind() == DeduplicatedSend.NOT_PENDING) {
                batch.begin(send.topic(), send.queueId());
            } else {
                batch.begin(pendingReader.topic(), send.pendingKind(), send.topic());
            }
            fresh.forEach(i -> batch.add(send.messages().get(i)));
            CompletableFuture<Void> durable = appender.append(batch);
            Refusal refusal = batch.refusal(0);
            if (refusal != null) {
                throw new DeduplicatedSend.RefusedException(refusal);
            }
            for (int n = 0; n < fresh.size(); n++) {
                long timerOut = send.messages().get(fresh.get(n)).properties().number(MessageProperties.TIMER_OUT, -1);
                locations[fresh.get(n)] =
                        new StoredCopy(send.queueId(), batch.queueOffset(0) + n, batch.position(0, n), timerOut);
            }
            return durable;
        } finally {
            batch.clear();
        }
    }
}
