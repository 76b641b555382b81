package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.dedup.DuplicateFilter;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Simulates a producer that sends and resends plain, timer and half messages, and commits, rolls back and recalls them.
 */
final class JobProducer {
    private static final String GROUP = "shop";

    private final JobClient client;
    private final JobModel jobs;
    private final SeededRandom random;
    private final DuplicateFilter.BatchCheck duplicates;
    private final AppendBatch batch;

    JobProducer(JobClient client) {
        this.client = client;
        this.jobs = client.jobs;
        this.random = client.random;
        this.duplicates = client.delivery.newDuplicateCheck();
        this.batch = client.run.store.appender().newBatch();
        client.delivery.setProducers((group, topic) -> random.percent(70) ? this::verifyCheckBack : null);
    }

    private void verifyCheckBack(byte[] half) {
        Job job = jobs.of(RecordView.of(half));
        Violation.unless(
                job.kind == Job.Kind.HALF && !job.committed.isCertain() && !job.withdrawn.isCertain(),
                "a needless check of %s",
                job);
    }

    void send() {
        Topic topic = client.topic();
        if (topic == null) {
            return;
        }
        if (jobs.recent.isEmpty() || random.percent(75)) {
            long dueMillis = client.nowMillis() + TimeUnit.MINUTES.toMillis(random.oneOf(0, 0, 30, 200, 2000));
            Job job = new Job(
                    jobs.all.size(),
                    random.pick(List.of(Job.Kind.values())),
                    random.below(Job.QUEUES),
                    dueMillis,
                    new Payload(random.below(300), random));
            jobs.all.add(job);
            jobs.recent.add(job);
            send(topic, job);
        } else {
            Job job = random.pick(jobs.recent);
            if (!job.mayBeCommitted && !job.mayBeWithdrawn) {
                send(topic, job);
            }
        }
    }

    private void send(Topic topic, Job job) {
        MessageDraft message = job.payload.writeTo(
                new MessageDraft().born(client.nowMillis(), Host.NONE).flag(job.number));
        message.properties()
                .put("UNIQ_KEY", job.id())
                .put(MessageProperties.PRODUCER_GROUP, GROUP)
                .put(MessageProperties.TIMER_OUT, job.dueMillis);
        int pendingKind = DeduplicatedSend.NOT_PENDING;
        if (job.kind != Job.Kind.PLAIN) {
            pendingKind = job.kind == Job.Kind.TIMER ? PendingRecord.TIMERS : PendingRecord.TRANSACTIONS;
            PendingRecord.makePending(message, Job.TOPIC, job.queueId, job.dueMillis);
        }
        boolean isNew = duplicates.isNew(topic, message.properties());
        duplicates.endBatch();
        if (!jobs.recent.contains(job)) {
            return; // retention ran while the filter was loading, so the first send may have expired
        }
        boolean wasStored = job.stored.isCertain();
        client.onSuccess(
                store(new DeduplicatedSend(topic, job.queueId, pendingKind, List.of(message)), job, isNew),
                (receipt, moment) -> {
                    Violation.unless(
                            !wasStored || receipt.equals(job.receipt),
                            "a resend of %s got %s, not %s",
                            job,
                            receipt,
                            job.receipt);
                    job.receipt = receipt;
                    job.stored.writtenAt = Math.min(job.stored.writtenAt, moment);
                });
    }

    /** Does what an event loop does: appends a message that is certainly new, and has any other looked up. */
    private CompletableFuture<DeduplicatedSend.Receipt> store(DeduplicatedSend send, Job job, boolean isNew) {
        MessageDraft message = send.messages().get(0);
        boolean isPending = send.pendingKind() != DeduplicatedSend.NOT_PENDING;
        Topic storedIn = isPending ? client.run.store.metadata().topic(Names.PENDING_TOPIC) : send.topic();
        if (!isNew || storedIn == null) {
            client.run.duplicateSearches++;
            return client.delivery
                    .storeDeduplicated(send)
                    .whenComplete((receipt, failure) -> client.run.duplicateSearches--);
        }
        batch.clear();
        batch.begin(storedIn, isPending ? send.pendingKind() : send.queueId(), send.topic());
        batch.add(message);
        CompletableFuture<Void> durable = client.run.store.appender().append(batch);
        if (batch.refusal(0) != null) {
            return CompletableFuture.failedFuture(
                    new IOException(batch.refusal(0).message()));
        }
        var location = new DeduplicatedSend.Location(send.queueId(), batch.queueOffset(0), batch.position(0, 0));
        return durable.thenApply(done -> new DeduplicatedSend.Receipt(List.of(location), job.dueMillis));
    }

    void decide() {
        List<Job> waiting = jobs.all.stream()
                .filter(job -> job.kind != Job.Kind.PLAIN && job.receipt != null)
                .toList();
        if (!waiting.isEmpty()) {
            Job job = random.pick(waiting);
            if (job.kind == Job.Kind.HALF) {
                end(job, random.percent(65));
            } else if (random.percent(40)) {
                recall(job);
            }
        }
    }

    private void end(Job job, boolean commit) {
        boolean mustCount = job.stored.isCertain() && !job.mayBeCommitted && !job.mayBeWithdrawn;
        boolean wasDecided = job.committed.isCertain() || job.withdrawn.isCertain() || job.isDelivered();
        job.mayBeCommitted |= commit;
        job.mayBeWithdrawn |= !commit;
        TransactionManager.EndRequest end = new TransactionManager.EndRequest(
                GROUP,
                job.receipt.locations().get(0).position(),
                job.receipt.locations().get(0).offset(),
                job.id(),
                commit,
                topic -> true);
        client.onSuccess(client.delivery.endTransaction(end), (counts, moment) -> {
            Violation.unless(counts ? !wasDecided : !mustCount, "a decision on %s returned %s", job, counts);
            if (counts) {
                (commit ? job.committed : job.withdrawn).writtenAt = moment;
            }
        });
    }

    private void recall(Job job) {
        boolean mustSucceed = job.stored.isCertain() && !job.mayBeWithdrawn && client.nowMillis() < job.dueMillis;
        job.mayBeWithdrawn = true;
        client.onSuccess(client.delivery.recall(Job.TOPIC, job.id(), job.dueMillis), (recalled, moment) -> {
            Violation.unless(recalled || !mustSucceed, "%s could not be recalled", job);
            if (recalled) {
                job.withdrawn.writtenAt = Math.min(job.withdrawn.writtenAt, moment);
            }
        });
    }
}
