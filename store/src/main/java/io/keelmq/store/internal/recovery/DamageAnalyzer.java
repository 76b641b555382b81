package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects the damaged CommitLog ranges that a replay finds, and reads what is left of their topics and queue offsets.
 * A damaged record may have been consumed while it was valid, so its offset must not be reused.
 */
public final class DamageAnalyzer implements LogScanner.DamageListener {
    private final LogFiles files;
    private final WriterRanges writerRanges;
    private final BrokerState state;
    private final QueueTable queues;
    private final RecoveredOffsets recoveredOffsets;
    private final StoreCounters counters;
    private final List<DamagedRange> ranges = new ArrayList<>();
    private long claimedEnd;

    public DamageAnalyzer(
            LogFiles files,
            WriterRanges writerRanges,
            BrokerState state,
            QueueTable queues,
            RecoveredOffsets recoveredOffsets,
            StoreCounters counters) {
        this.files = files;
        this.writerRanges = writerRanges;
        this.state = state;
        this.queues = queues;
        this.recoveredOffsets = recoveredOffsets;
        this.counters = counters;
    }

    public List<DamagedRange> ranges() {
        return ranges;
    }

    /** Returns where the last damaged record claims to end. For a torn record, that is after its last written byte. */
    long claimedEnd() {
        return claimedEnd;
    }

    @Override
    public void damaged(long from, long to) throws IOException {
        counters.damagedRange(from, to);
        ranges.add(new DamagedRange(from, to));
        recoveredOffsets.markStateInDoubt();
        try (LogReader reader = new LogReader(files, writerRanges)) {
            ByteBuffer file = reader.fileAt(from);
            long fileStart = files.startOf(from);
            int end = (int) Math.min(file.limit() - RecordLayout.MIN_BYTES + 1, to - fileStart);
            for (int at = (int) (from - fileStart); at < end; at++) {
                long position = fileStart + at;
                if (position == from || LogScanner.hasHeader(file, at, position)) {
                    int bodyEnd = LogScanner.afterBody(file, at);
                    claimedEnd = bodyEnd > at + 1 ? position + file.getInt(at) : claimedEnd;
                    reserveOffsets(reader, file, at, position, (position - from) / RecordLayout.MIN_BYTES);
                    at = bodyEnd - 1;
                }
            }
        }
    }

    /**
     * Any one of topic, queue id and offset may be damaged, so the offset is reserved in each queue that fits the other
     * two.
     */
    private void reserveOffsets(LogReader reader, ByteBuffer file, int at, long position, long recordsBefore)
            throws IOException {
        int queueId = file.getInt(at + RecordLayout.QUEUE_ID_AT);
        long offset = file.getLong(at + RecordLayout.QUEUE_OFFSET_AT);
        boolean shaped = reader.wrapShape(position, files.endOf(position));
        String topic = shaped ? reader.record().topic() : "";
        boolean recognisable = shaped || file.getLong(at + RecordLayout.POSITION_AT) == position;
        boolean queued = shaped
                ? !topic.equals(Names.STATE_TOPIC)
                : file.getInt(at + RecordLayout.SYS_FLAG_AT) != SysFlag.TRANSACTION_ROLLED_BACK;
        if (!recognisable || !queued) {
            return;
        }
        boolean namesAreIntact = shaped && !reader.bodyMatches(); // then the damage is in the body
        for (TopicConfig candidate : state.topics()) {
            boolean sameTopic = candidate.name().equals(topic);
            int firstId = sameTopic && !namesAreIntact ? 0 : queueId;
            int lastId = sameTopic && !namesAreIntact ? candidate.queues() - 1 : queueId;
            for (int id = firstId; id <= lastId && id >= 0 && id < candidate.queues(); id++) {
                long next = queues.next(candidate.name(), id);
                boolean offsetFits = offset >= next && offset <= next + recordsBefore;
                if ((sameTopic && id == queueId) || (offsetFits && !namesAreIntact)) {
                    recoveredOffsets.add(
                            new QueueKey(candidate.name(), id),
                            new QueueEnd((offsetFits ? offset : next) + 1, position));
                }
            }
        }
    }
}
