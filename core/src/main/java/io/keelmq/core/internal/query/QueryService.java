package io.keelmq.core.internal.query;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.PendingRecord;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds stored messages by key, message id or tag, and by their offset in the CommitLog. Thread-safe. */
public final class QueryService {
    private static final int MAX_RESULTS = 64;

    public enum KeyKind {
        KEY,
        MESSAGE_ID,
        TAG
    }

    /** Asks for the messages of a topic that have this key, and were stored within this time. */
    public record Query(String topic, KeyKind kind, String key, long fromMillis, long toMillis, int maxMessages) {}

    /**
     * The records found, and how far the index had got.
     *
     * @param truncated whether more messages match
     */
    public record Matches(
            List<byte[]> records, boolean truncated, long indexedTimeMillis, long indexedCommitLogOffset) {}

    private final MessageReader reader;

    public QueryService(MessageReader reader) {
        this.reader = reader;
    }

    public CompletableFuture<Matches> byKey(Principal principal, Query query) {
        principal.requireRead(query.topic());
        if (query.maxMessages() < 1) {
            throw new BrokerException(Status.INVALID_ARGUMENT, "maxNum must be at least 1");
        }
        KeyQuery.Kind kind =
                switch (query.kind()) {
                    case KEY -> KeyQuery.Kind.KEY;
                    case MESSAGE_ID -> KeyQuery.Kind.UNIQUE_KEY;
                    case TAG -> KeyQuery.Kind.TAG;
                };
        int maxMessages = Math.min(query.maxMessages(), MAX_RESULTS);
        return reader.byKey(new KeyQuery(
                        query.topic(), kind, query.key(), query.fromMillis(), query.toMillis(), maxMessages))
                .thenApply(found -> new Matches(
                        found.records(), found.truncated(), found.indexedTimeMillis(), found.indexedPosition()));
    }

    /** Completes with the whole record, or empty if no message starts at the offset. */
    public CompletableFuture<Optional<byte[]>> byCommitLogOffset(Principal principal, long commitLogOffset) {
        return reader.byPosition(commitLogOffset).thenApply(found -> {
            Optional<byte[]> message = found.filter(QueryService::isMessage);
            message.ifPresent(record -> principal.requireReadOfFoundMessage(topicOf(RecordView.of(record))));
            return message;
        });
    }

    /** A delayed message belongs to the topic that it is bound for. A half message belongs to none until its commit. */
    private static String topicOf(RecordView record) {
        return record.topic().equals(Names.PENDING_TOPIC) && record.queueId() == PendingRecord.TIMERS
                ? PendingRecord.topicOf(record)
                : record.topic();
    }

    private static boolean isMessage(byte[] record) {
        RecordView view = new RecordView();
        return view.wrap(ByteBuffer.wrap(record), 0, record.length)
                && !view.topic().equals(Names.STATE_TOPIC);
    }
}
