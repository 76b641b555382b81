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
 * Takes note of the damage that a replay meets. A damaged record may have been served while it was sound, so what can
 * still be read of its topic, queue and offset keeps that offset from being given out again.
 */
public final class DamageAnalyzer implements LogScanner.DamageListener {
    private final LogFiles files;
    private final WriterRanges authorship;
    private final BrokerState state;
    private final QueueTable queues;
    private final RecoveredOffsets survivors;
    private final StoreCounters counters;
    private final List<DamagedRange> gaps = new ArrayList<>();
    private long claimedEnd;

    public DamageAnalyzer(
            LogFiles files,
            WriterRanges authorship,
            BrokerState state,
            QueueTable queues,
            RecoveredOffsets survivors,
            StoreCounters counters) {
        this.files = files;
        this.authorship = authorship;
        this.state = state;
        this.queues = queues;
        this.survivors = survivors;
        this.counters = counters;
    }

    public List<DamagedRange> gaps() {
        return gaps;
    }

    /** Where the last damaged record says it ends, which for a torn one is behind its last byte. */
    long claimedEnd() {
        return claimedEnd;
    }

    @Override
    public void damaged(long from, long to) throws IOException {
        counters.gap(from, to);
        gaps.add(new DamagedRange(from, to));
        survivors.doubtState();
        try (LogReader reader = new LogReader(files, authorship)) {
            ByteBuffer file = reader.fileAt(from);
            long fileStart = files.startOf(from);
            int end = (int) Math.min(file.limit() - RecordLayout.MIN_BYTES + 1, to - fileStart);
            for (int at = (int) (from - fileStart); at < end; at++) {
                long position = fileStart + at;
                if (position == from || LogScanner.hasHeader(file, at, position)) {
                    int bodyEnd = LogScanner.behindBody(file, at);
                    claimedEnd = bodyEnd > at + 1 ? position + file.getInt(at) : claimedEnd;
                    salvage(reader, file, at, position, (position - from) / RecordLayout.MIN_BYTES);
                    at = bodyEnd - 1;
                }
            }
        }
    }

    /** Any one of topic, queue id and offset may be the damaged part, so each queue that fits the other two counts. */
    private void salvage(LogReader reader, ByteBuffer file, int at, long position, long recordsBefore)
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
                    survivors.add(
                            new QueueKey(candidate.name(), id),
                            new QueueEnd((offsetFits ? offset : next) + 1, position));
                }
            }
        }
    }
}
