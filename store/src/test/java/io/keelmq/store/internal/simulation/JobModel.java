package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.RecordView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Holds the part of the model that covers timers, transactions, POP and de-duplication. */
final class JobModel {
    static final String SHARING_GROUP = "workers+eu @1";
    static final String ORDERED_GROUP = "serial";

    /** By number. */
    final List<Job> all = new ArrayList<>();

    /** The jobs that de-duplication must still recognize, because nothing has expired since they were first sent. */
    final List<Job> recent = new ArrayList<>();

    /** By queue, how far the group that keeps order has acknowledged. */
    final List<PossibleValues<Long>> acknowledgedInOrder =
            Stream.generate(PossibleValues<Long>::new).limit(Job.QUEUES).toList();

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
