package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one pull: reads a ConsumeQueue's entries from an offset, filters the messages, and collects them as slices of
 * the CommitLog.
 */
final class PullOperation {
    /** Bounds the work of one pull when a filter matches nothing. */
    private static final int MAX_ENTRIES_EXAMINED = 16_384;

    /** The same bound for records that had to be read before they were filtered out. */
    private static final int MAX_FILTERED_OUT = 1024;

    private static final int MAX_SKIPPED = 64;

    private final CheckedLogReader log;
    private final TimeToLive timeToLive;
    private final long topicTtlMillis;
    private final boolean mayHoldLegacyRetries;
    private final ConsumeQueue queue;
    private final PullQuery query;
    private final long cachedLogBytes;
    private final LogReader reader;
    private final List<ByteBuffer> slices = new ArrayList<>();
    private final List<SkippedMessage> skipped = new ArrayList<>();
    private final @Nullable Function<RecordView, GroupFilterPolicy.Verdict> rule;
    private boolean blocked;
    private int filteredOut;
    private long sliceEndPosition = -1;
    private long offset;
    private int messages;
    private long bytes;

    /** Reads only the last {@code cachedLogBytes} of the log. With {@link Long#MAX_VALUE} it may block on the disk. */
    PullOperation(
            CheckedLogReader log, TimeToLive timeToLive, ConsumeQueue queue, PullQuery query, long cachedLogBytes) {
        this.timeToLive = timeToLive;
        this.topicTtlMillis = timeToLive.ofTopic(query.topic());
        this.mayHoldLegacyRetries = LegacyRetries.mayBeIn(query.topic());
        this.log = log;
        this.queue = queue;
        this.query = query;
        this.cachedLogBytes = cachedLogBytes;
        this.reader = log.newReader();
        this.offset = query.queueOffset();
        GroupFilterPolicy groupPolicy = query.selector().groupPolicy();
        this.rule = groupPolicy == null ? null : groupPolicy.currentRule();
    }

    /** Returns null if it could make no progress without blocking on the disk. */
    @Nullable
    PullResult run(long minOffset, long maxOffset) throws IOException {
        try (reader) {
            long end = Math.min(maxOffset, offset + MAX_ENTRIES_EXAMINED);
            int wanted =
                    query.selector().tagHashes() == null ? Math.max(1, query.maxMessages()) : EntryFile.BLOCK_ENTRIES;
            boolean more = true;
            while (more && offset < end) {
                QueueBlock block =
                        cachedLogBytes == Long.MAX_VALUE ? queue.read(offset, wanted) : queue.peek(offset, wanted);
                more = block != null && takeFrom(block, Math.min(end, block.endOffset()));
            }
            if (offset == query.queueOffset() && !blocked) {
                return null;
            }
            return new PullResult(
                    messages > 0
                            ? PullResult.Status.FOUND
                            : blocked ? PullResult.Status.BLOCKED : PullResult.Status.NO_MATCH,
                    offset,
                    minOffset,
                    maxOffset,
                    slices,
                    messages,
                    skipped,
                    messages == 0 ? null : reader.detach());
        }
    }

    /** Returns whether to continue with the next block. */
    private boolean takeFrom(QueueBlock block, long end) throws IOException {
        LongPredicate filter = query.selector().tagHashes();
        while (offset < end) {
            boolean lost = block.isLost(offset);
            boolean tagMatches = !lost && (filter == null || filter.test(block.tagHash(offset)));
            if (tagMatches || (!lost && rule != null)) {
                long position = block.position(offset);
                if ((messages > 0 && bytes + block.recordBytes(offset) > query.maxBytes())
                        || log.age(position) > cachedLogBytes) {
                    return false;
                }
                if (log.read(reader, queue, offset, position)) {
                    GroupFilterPolicy.Verdict verdict =
                            rule == null ? GroupFilterPolicy.Verdict.ALLOW : rule.apply(reader.record());
                    if (verdict == GroupFilterPolicy.Verdict.WAIT) {
                        blocked = true;
                        return false;
                    }
                    if (verdict == GroupFilterPolicy.Verdict.FORWARD) {
                        skipped.add(new SkippedMessage(position, null));
                    }
                    filterRecord(reader.record(), position, tagMatches && verdict == GroupFilterPolicy.Verdict.ALLOW);
                }
            }
            offset++;
            if ((messages > 0 && messages >= query.maxMessages())
                    || filteredOut == MAX_FILTERED_OUT
                    || skipped.size() == MAX_SKIPPED) {
                return false;
            }
        }
        return true;
    }

    private void filterRecord(RecordView record, long position, boolean allowed) {
        if (mayHoldLegacyRetries && LegacyRetries.isPopRetry(record)) {
            filteredOut++;
            return;
        }
        Predicate<RecordView> wanted = query.selector().predicate();
        if (!allowed || (wanted != null && !wanted.test(record))) {
            filteredOut++;
        } else if (timeToLive.hasExpired(record, topicTtlMillis)) {
            filteredOut++;
            if (timeToLive.deadLetters(record)) {
                skipped.add(new SkippedMessage(position, DeadLetterReason.EXPIRED));
            }
        } else {
            take(record, position);
        }
    }

    private void take(RecordView record, long position) {
        int before = position == sliceEndPosition && record.start() > 0
                ? slices.remove(slices.size() - 1).capacity()
                : 0;
        slices.add(record.buffer().slice(record.start() - before, before + record.size()));
        sliceEndPosition = position + record.size();
        messages++;
        bytes += record.size();
    }
}
