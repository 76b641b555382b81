package io.keelmq.store.internal.dedup;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.store.internal.state.Topic;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets an event loop store a new message in a topic with de-duplication like any other, without reading the disk. A message
 * that may be a duplicate goes to the delivery thread instead, which looks its id up in the key index. So the outcome is
 * exact, although the filter is not. Thread-safe.
 */
public final class DuplicateFilter {
    private final RecentIds recentIds;
    private final RecentIdLoader loader;

    /** One future for each batch that holds new ids and is not appended yet. */
    private final Set<CompletableFuture<Void>> openBatches = ConcurrentHashMap.newKeySet();

    public DuplicateFilter(RecentIds recentIds, RecentIdLoader loader) {
        this.recentIds = recentIds;
        this.loader = loader;
    }

    /** Checks the messages that one thread stages for its next append. Not thread-safe. */
    public final class BatchCheck {
        private @Nullable CompletableFuture<Void> appended;
        private long startMillis;

        private BatchCheck() {}

        /** Returns true if the message is certainly not a duplicate. The caller must call {@link #endBatch} soon. */
        public boolean isNew(Topic topic, PropertyBuffer properties) {
            if (appended == null) {
                appended = new CompletableFuture<>();
                openBatches.add(appended);
                startMillis = recentIds.nowMillis();
            }
            return checkAndAdd(topic, properties, startMillis);
        }

        /** Records which messages of a send in this batch were new, when another of them needs a look-up. */
        public UnseenIds unseen(BitSet messages) {
            return new UnseenIds(messages, startMillis);
        }

        /** Reports that the messages checked so far are in the CommitLog, or never will be. */
        @SuppressWarnings("CollectionUndefinedEquality") // the futures are compared by identity
        public void endBatch() {
            CompletableFuture<Void> ended = appended;
            if (ended != null) {
                appended = null;
                openBatches.remove(ended);
                ended.complete(null);
            }
        }
    }

    public BatchCheck newBatchCheck() {
        return new BatchCheck();
    }

    /**
     * Prepares the look-up of these messages in the key index. From now on no event loop takes their ids for new, and the
     * future completes when the copies that an event loop has accepted before are in the CommitLog.
     */
    public CompletableFuture<Void> prepareLookup(Topic topic, List<MessageDraft> messages) {
        if (topic.dedupWindowMillis() == 0) {
            return CompletableFuture.completedFuture(null);
        }
        for (MessageDraft message : messages) {
            var unused = checkAndAdd(topic, message.properties(), recentIds.nowMillis());
        }
        return CompletableFuture.allOf(openBatches.toArray(CompletableFuture<?>[]::new));
    }

    private boolean checkAndAdd(Topic topic, PropertyBuffer properties, long nowMillis) {
        if (!properties.has(PropertyName.UNIQ_KEY)) {
            return true;
        }
        RecentIds.Verdict verdict = recentIds.checkAndAdd(topic, RecentIds.hashOf(properties), nowMillis);
        if (verdict == RecentIds.Verdict.NEEDS_LOAD) {
            loader.load(topic);
        }
        return verdict == RecentIds.Verdict.NEW;
    }
}
