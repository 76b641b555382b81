package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.PendingRecord;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Reads the {@link Job}s in their topic, retry topics and dead-letter topic, and checks them against the model. */
final class JobAudit {
    private static final String RETRIES = Names.popRetryTopic(JobModel.SHARING_GROUP, Job.TOPIC);
    private static final String PULL_RETRIES = Names.retryTopic(JobModel.SHARING_GROUP);
    private static final String DEAD_LETTERS = Names.deadLetterTopic(JobModel.SHARING_GROUP);

    private final JobClient client;
    private final BrokerProcess run;
    private final JobModel jobs;

    JobAudit(JobClient client) {
        this.client = client;
        this.run = client.run;
        this.jobs = client.jobs;
    }

    /** Flushes first, so that everything it reads must stay. Returns whether it has read everything. */
    boolean observe() {
        if (!client.background.step(StoreTask.FLUSH)) {
            return false;
        }
        client.background.finish(StoreTask.DISPATCH);
        return read(Job.TOPIC, 0)
                && read(Job.TOPIC, 1)
                && read(RETRIES, 0)
                && read(PULL_RETRIES, 0)
                && read(DEAD_LETTERS, 0);
    }

    private boolean read(String topic, int queueId) {
        for (long offset = 0; offset < run.store.reader().maxOffset(topic, queueId); ) {
            CompletableFuture<PullResult> pull =
                    run.store.reader().pull(new PullQuery(topic, queueId, offset, 999, 1 << 20, ReadFilter.ALL));
            if (!pull.isDone()) {
                client.background.finish(StoreTask.REPAIR);
            }
            if (!pull.isDone()) {
                var unused = pull.thenAccept(PullResult::close);
                return false;
            }
            try (PullResult result = pull.join()) {
                RecordView record = new RecordView();
                for (ByteBuffer slice : result.records()) {
                    for (int at = 0; record.wrap(slice, at, slice.limit()); at = record.end()) {
                        saw(record);
                    }
                }
                offset = result.nextOffset();
            }
        }
        return true;
    }

    private void saw(RecordView record) {
        Job job = jobs.of(record);
        Job.Attempt attempt = job.attempt(record.reconsumeTimes());
        if (attempt.newestPosition == MessageModel.UNKNOWN || record.position() > attempt.newestPosition) {
            attempt.newestPosition = record.position();
            attempt.topic = record.topic();
            attempt.queueId = record.queueId();
            attempt.offset = record.queueOffset();
        }
        if (record.reconsumeTimes() > 0
                && PendingRecord.kindOf(RecordLink.settledIdOf(record.link())) == PendingRecord.TIMERS) {
            return; // it was moved between retry topics; a duplicate would show as a second pop
        }
        Violation.unless(
                attempt.position == MessageModel.UNKNOWN || attempt.position == record.position(),
                "attempt %d of %s is at %d and at %d",
                record.reconsumeTimes(),
                job,
                attempt.position,
                record.position());
        attempt.position = record.position();
        if (record.reconsumeTimes() > 0) {
            Job.Attempt before = job.attempt(record.reconsumeTimes() - 1);
            Violation.unless(!before.acknowledgedInTime.isCertain(), "%s was acknowledged, and came again", job);
            Violation.unless(
                    record.topic().equals(record.reconsumeTimes() > 2 ? DEAD_LETTERS : RETRIES),
                    "%s is in %s",
                    job,
                    record.topic());
            return;
        }
        Violation.unless(record.queueId() == job.queueId, "%s is in the wrong queue", job);
        Violation.unless(!job.withdrawn.isCertain(), "%s was withdrawn, and is delivered", job);
        Violation.unless(job.kind != Job.Kind.HALF || job.mayBeCommitted, "nobody committed %s", job);
        Violation.unless(job.kind != Job.Kind.TIMER || record.storeTimeMillis() >= job.dueMillis, "%s came early", job);
    }

    /** Advances time until nothing is pending any more, and checks the outcome. The disk must have no fault. */
    void drain(JobConsumer consumer) {
        for (int round = 0; round < 7; round++) {
            consumer.moveRetriesToPop();
            for (int pops = 0; pops <= jobs.all.size(); pops++) {
                consumer.pop();
                client.background.flush();
            }
            run.machine.pass(TimeUnit.DAYS.toMillis(2));
            for (int repairs = 0; repairs < 4; repairs++) {
                client.background.finish(StoreTask.FIRE_TIMERS);
                client.background.finish(StoreTask.REPAIR);
                run.machine.pass(1000);
            }
            Violation.unless(observe(), "the queues cannot be read");
        }
        CompletableFuture<List<TransactionManager.OpenTransaction>> open =
                client.delivery.openTransactions(0, Integer.MAX_VALUE);
        client.background.finish(StoreTask.REPAIR);
        List<String> openIds = open.getNow(List.of()).stream()
                .map(TransactionManager.OpenTransaction::id)
                .toList();
        jobs.all.forEach(job -> checkEnd(job, Collections.frequency(openIds, job.id())));
    }

    private void checkEnd(Job job, int timesOpen) {
        boolean mustBeDelivered =
                job.kind == Job.Kind.HALF ? job.committed.isCertain() : job.stored.isCertain() && !job.mayBeWithdrawn;
        Violation.unless(job.isDelivered() || !mustBeDelivered, "%s was never delivered", job);
        boolean mustBeOpen =
                job.kind == Job.Kind.HALF && job.stored.isCertain() && !job.mayBeCommitted && !job.mayBeWithdrawn;
        boolean mayBeOpen = !job.isDelivered() && !job.withdrawn.isCertain();
        Violation.unless(
                timesOpen >= (mustBeOpen ? 1 : 0) && timesOpen <= (mayBeOpen ? 1 : 0),
                "%s is open %d times",
                job,
                timesOpen);
        for (int count = 0; count <= 2; count++) {
            Job.Attempt attempt = job.attempt(count);
            boolean unexpired = attempt.position != MessageModel.UNKNOWN
                    && attempt.offset >= run.store.reader().minOffset(attempt.topic, attempt.queueId);
            Violation.unless(
                    job.attempt(count + 1).position != MessageModel.UNKNOWN
                            || attempt.mayBeAcknowledged
                            || !(attempt.leased.isCertain() || unexpired),
                    "attempt %d of %s was not acknowledged, and never came again",
                    count,
                    job);
        }
    }
}
