package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.Lease;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Simulates two consumer groups that pop {@link Job}s, one shared and one ordered, and acknowledge some. */
final class JobConsumer {
    private final JobClient client;
    private final JobModel jobs;
    private final SeededRandom random;
    private PopResult lastInOrder;

    JobConsumer(JobClient client) {
        this.client = client;
        this.jobs = client.jobs;
        this.random = client.random;
    }

    private PopQuery query(String group, boolean ordered) {
        return new PopQuery(
                group,
                Job.TOPIC,
                -1,
                random.between(1, 6),
                1 << 20,
                anyInvisibleMillis(),
                true,
                ordered,
                "",
                ReadFilter.ALL);
    }

    private long anyInvisibleMillis() {
        return TimeUnit.MINUTES.toMillis(random.oneOf(0, 1, 60, 900));
    }

    void pop() {
        PopQuery query = query(JobModel.SHARING_GROUP, false);
        client.onSuccess(client.delivery.pop(query), (popped, moment) -> {
            for (PopResult.Part part : popped.parts()) {
                for (PopResult.Message message : part.messages()) {
                    RecordView record = message.record();
                    Job job = jobs.of(record);
                    Job.Attempt attempt = job.attempt(record.reconsumeTimes());
                    Violation.unless(!attempt.leased.isCertain(), "%s was popped twice", job);
                    attempt.lease = new Lease(
                            query.group(),
                            record.topic(),
                            part.queueId(),
                            record.queueOffset(),
                            popped.popTimeMillis());
                    attempt.untilMillis = popped.popTimeMillis() + query.invisibleMillis();
                    attempt.leased.writtenAt = moment;
                }
            }
        });
    }

    /**
     * Moves retries as when the group changes to pull, or back. Nobody pulls them, so each must be popped once in the
     * end.
     */
    void moveRetries() {
        if (random.percent(50)) {
            client.onSuccess(
                    client.delivery.moveRetriesToPull(JobModel.SHARING_GROUP, Job.TOPIC), (nothing, moment) -> {});
        } else {
            moveRetriesToPop();
        }
    }

    void moveRetriesToPop() {
        client.onSuccess(client.delivery.moveRetriesToPop(JobModel.SHARING_GROUP), (nothing, moment) -> {});
    }

    void acknowledgeOrExtend() {
        List<Job.Attempt> leased = jobs.all.stream()
                .flatMap(job -> job.attempts.values().stream())
                .filter(attempt -> attempt.lease != null && !attempt.mayBeAcknowledged)
                .toList();
        if (leased.isEmpty()) {
            return;
        }
        Job.Attempt attempt = random.pick(leased);
        boolean inTime = attempt.leased.isCertain() && client.nowMillis() < attempt.untilMillis;
        Lease lease = attempt.lease;
        int request = ++attempt.requests;
        if (random.percent(70)) {
            attempt.mayBeAcknowledged = true;
            client.onSuccess(
                    client.delivery.acknowledge(List.of(lease), false),
                    (nothing, moment) -> attempt.acknowledgedInTime.writtenAt = inTime ? moment : ModelWrite.NEVER);
            return;
        }
        attempt.untilMillis = 0; // from here on either lease may be the one that counts
        client.onSuccess(client.delivery.extend(lease, anyInvisibleMillis(), false, true), (extended, moment) -> {
            boolean overtaken = attempt.requests != request; // requests that wait for a repair resume in any order
            Violation.unless(extended.isPresent() || !inTime || overtaken, "%s could not be extended", lease);
            extended.ifPresent(next -> attempt.lease =
                    new Lease(lease.group(), lease.topic(), lease.queueId(), lease.offset(), next.popTimeMillis()));
        });
    }

    void popInOrder() {
        List<Long> certain = jobs.acknowledgedInOrder.stream()
                .map(offset -> Collections.min(possible(offset)))
                .toList();
        client.onSuccess(client.delivery.pop(query(JobModel.ORDERED_GROUP, true)), (popped, moment) -> {
            for (PopResult.Part part : popped.parts()) {
                checkOrder(part, certain.get(part.queueId()));
            }
            lastInOrder = popped;
        });
    }

    private static List<Long> possible(PossibleValues<Long> offset) {
        return offset.possible().stream()
                .map(value -> value == null ? 0 : value)
                .toList();
    }

    private void checkOrder(PopResult.Part part, long acknowledgedBefore) {
        long first = part.messages().get(0).record().queueOffset();
        Violation.unless(first >= acknowledgedBefore, "offset %d was acknowledged, and came again", first);
        long from = Math.max(
                Collections.max(possible(jobs.acknowledgedInOrder.get(part.queueId()))),
                client.run.store.reader().minOffset(Job.TOPIC, part.queueId()));
        for (Job job : jobs.all) {
            long offset = job.attempt(0).offset;
            Violation.unless(
                    !job.isDelivered() || job.queueId != part.queueId() || offset < from || offset >= first,
                    "%s was overtaken",
                    job);
        }
    }

    /** Acknowledges the first few messages of the last ordered pop. */
    void acknowledgeInOrder() {
        PopResult popped = lastInOrder;
        lastInOrder = null;
        if (popped == null || popped.parts().isEmpty()) {
            return;
        }
        PopResult.Part part = random.pick(popped.parts());
        List<Lease> leases = part.messages().stream()
                .limit(random.between(1, 6))
                .map(message -> new Lease(
                        JobModel.ORDERED_GROUP,
                        Job.TOPIC,
                        part.queueId(),
                        message.record().queueOffset(),
                        popped.popTimeMillis()))
                .toList();
        PossibleValues<Long> offset = jobs.acknowledgedInOrder.get(part.queueId());
        long next = leases.get(leases.size() - 1).offset() + 1;
        // A repeated acknowledgement of an early message does not take back that of a later one.
        ModelWrite acknowledged = next < Collections.max(possible(offset)) ? new ModelWrite() : offset.propose(next);
        boolean current = popped.popTimeMillis() == client.nowMillis(); // else a later pop may have taken the queue
        client.onSuccess(
                client.delivery.acknowledge(leases, true),
                (nothing, moment) -> acknowledged.writtenAt = current ? moment : ModelWrite.NEVER);
    }
}
