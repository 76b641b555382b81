package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.RecordView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The part of the model that is about timers, transactions, POP and de-duplication. */
final class Jobs {
    static final String SHARING_GROUP = "workers+eu @1";
    static final String ORDERED_GROUP = "serial";

    /** By number. */
    final List<Job> all = new ArrayList<>();

    /** Those that de-duplication must still know: nothing has expired since they were first sent. */
    final List<Job> recent = new ArrayList<>();

    /** By queue, how far the group that keeps order has acknowledged. */
    final List<Setting<Long>> acknowledgedInOrder =
            Stream.generate(Setting<Long>::new).limit(Job.QUEUES).toList();

    Job of(RecordView record) {
        Job job = all.get(record.flag());
        Violation.unless(job.payload.matches(record), "%s has changed", job);
        return job;
    }

    void losePower(long flushedAt) {
        all.forEach(job -> job.losePower(flushedAt));
        acknowledgedInOrder.forEach(offset -> offset.losePower(flushedAt));
    }
}
