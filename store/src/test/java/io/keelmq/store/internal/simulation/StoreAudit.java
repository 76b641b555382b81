package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.read.KeyQuery;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads everything in an idle store, and compares it with the model and with the CommitLog. */
final class StoreAudit {
    private final BrokerProcess run;
    private final SimulatedConsumer reader;
    private final BackgroundTasks background;

    StoreAudit(BrokerProcess run, SimulatedConsumer reader, BackgroundTasks background) {
        this.run = run;
        this.reader = reader;
        this.background = background;
    }

    /** The disk must have no fault. */
    void perform() {
        background.flush();
        if (run.faults.flushFailed()) { // messages that wait for this flush stay hidden
            return;
        }
        background.finish(StoreTask.DISPATCH);
        List<TopicModel> topics = run.store.metadata().topics().stream()
                .filter(topic -> StoreModel.TOPICS.contains(topic.name()))
                .map(run.model::incarnationOf)
                .toList();
        Set<MessageModel> served = new HashSet<>();
        for (TopicModel topic : topics) {
            for (QueueModel queue : topic.queues) {
                long end = run.store.reader().maxOffset(topic.name, queue.id);
                Violation.unless(end == queue.next, "%s ends at %d instead of %d", queue, end, queue.next);
                reader.pullAll(queue, 0, served);
            }
        }
        awaitResponses();
        topics.forEach(topic -> MessageModel.KEYS.forEach(key -> reader.lookUp(topic, KeyQuery.Kind.KEY, key)));
        topics.forEach(topic -> Payload.KEYS.forEach(key -> reader.lookUp(topic, key)));
        awaitResponses();
        reader.closeResponses();
        if (!run.faults.flushFailed()) {
            run.attempt(() -> compareWithLog(topics, served));
        }
    }

    private void awaitResponses() {
        for (int passes = 0; reader.isWaiting() && !run.faults.flushFailed(); passes++) {
            Violation.unless(passes < 1000, "a read never completes");
            background.step(StoreTask.REPAIR);
        }
        run.rethrowFromCallbacks();
    }

    private void compareWithLog(List<TopicModel> topics, Set<MessageModel> served) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(run.machine);
        try (LogFiles files = LogFiles.open(
                        disk, run.config.logDirectory(), run.config.sizes().logFileBytes());
                LogScanner log =
                        LogScanner.rescan(files, new WriterRanges(List.of()), files.firstPosition(), this::range)) {
            long end = files.dataEnd();
            for (RecordView record; (record = log.next(end)) != null; ) {
                if (StoreModel.TOPICS.contains(record.topic())) {
                    MessageModel message = run.model.messages.get(record.flag());
                    boolean readable = topics.contains(message.queue.topic)
                            && record.queueOffset() >= run.store.reader().minOffset(record.topic(), record.queueId());
                    Violation.unless(!readable || served.contains(message), "the log has %s, its queue not", message);
                }
            }
        }
    }

    /**
     * RocketMQ would truncate the log here. Without a checkpoint, recovery cannot tell every torn write from older
     * damage.
     */
    private void range(long from, long to) {
        Violation.unless(run.model.indexesMayBeDamaged, "recovery left the log torn from %d to %d", from, to);
    }
}
