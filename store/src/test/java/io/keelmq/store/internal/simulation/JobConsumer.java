package io.keelmq.store.internal.simulation;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.delivery.Lease;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Pops jobs for a group that shares them and for one that keeps their order, and acknowledges some. */
final class JobConsumer {
    private final JobDesk desk;
    private final Jobs jobs;
    private final Dice dice;
    private PopResult lastInOrder;

    JobConsumer(JobDesk desk) {
        this.desk = desk;
        this.jobs = desk.jobs;
        this.dice = desk.dice;
    }

    private PopQuery query(String group, boolean ordered) {
        return new PopQuery(
                group,
                Job.TOPIC,
                -1,
                dice.between(1, 6),
                1 << 20,
                anyInvisibleMillis(),
                true,
                ordered,
                "",
                ReadFilter.ALL);
    }

    private long anyInvisibleMillis() {
        return TimeUnit.MINUTES.toMillis(dice.oneOf(0, 1, 60, 900));
    }

    void pop() {
        PopQuery query = query(Jobs.SHARING_GROUP, false);
        desk.onSuccess(desk.delivery.pop(query), (popped, moment) -> {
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

    /** As when the group changes to pull, or back. Nobody pulls them, so each must be popped once in the end. */
    void moveRetries() {
        if (dice.percent(50)) {
            desk.onSuccess(desk.delivery.moveRetriesToPull(Jobs.SHARING_GROUP, Job.TOPIC), (nothing, moment) -> {});
        } else {
            moveRetriesToPop();
        }
    }

    void moveRetriesToPop() {
        desk.onSuccess(desk.delivery.moveRetriesToPop(Jobs.SHARING_GROUP), (nothing, moment) -> {});
    }

    void acknowledgeOrExtend() {
        List<Job.Attempt> leased = jobs.all.stream()
                .flatMap(job -> job.attempts.values().stream())
                .filter(attempt -> attempt.lease != null && !attempt.mayBeAcknowledged)
                .toList();
        if (leased.isEmpty()) {
            return;
        }
        Job.Attempt attempt = dice.pick(leased);
        boolean inTime = attempt.leased.isCertain() && desk.nowMillis() < attempt.untilMillis;
        Lease lease = attempt.lease;
        int request = ++attempt.requests;
        if (dice.percent(70)) {
            attempt.mayBeAcknowledged = true;
            desk.onSuccess(
                    desk.delivery.acknowledge(List.of(lease), false),
                    (nothing, moment) -> attempt.acknowledgedInTime.writtenAt = inTime ? moment : Fact.NEVER);
            return;
        }
        attempt.untilMillis = 0; // from here on either lease may be the one that counts
        desk.onSuccess(desk.delivery.extend(lease, anyInvisibleMillis(), false, true), (extended, moment) -> {
            boolean overtaken = attempt.requests != request; // those that wait for a repair go on in any order
            Violation.unless(extended.isPresent() || !inTime || overtaken, "%s could not be extended", lease);
            extended.ifPresent(next -> attempt.lease =
                    new Lease(lease.group(), lease.topic(), lease.queueId(), lease.offset(), next.popTimeMillis()));
        });
    }

    void popInOrder() {
        List<Long> certain = jobs.acknowledgedInOrder.stream()
                .map(offset -> Collections.min(possible(offset)))
                .toList();
        desk.onSuccess(desk.delivery.pop(query(Jobs.ORDERED_GROUP, true)), (popped, moment) -> {
            for (PopResult.Part part : popped.parts()) {
                checkOrder(part, certain.get(part.queueId()));
            }
            lastInOrder = popped;
        });
    }

    private static List<Long> possible(Setting<Long> offset) {
        return offset.possible().stream()
                .map(value -> value == null ? 0 : value)
                .toList();
    }

    private void checkOrder(PopResult.Part part, long acknowledgedBefore) {
        long first = part.messages().get(0).record().queueOffset();
        Violation.unless(first >= acknowledgedBefore, "offset %d was acknowledged, and came again", first);
        long from = Math.max(
                Collections.max(possible(jobs.acknowledgedInOrder.get(part.queueId()))),
                desk.run.store.reader().minOffset(Job.TOPIC, part.queueId()));
        for (Job job : jobs.all) {
            long offset = job.attempt(0).offset;
            Violation.unless(
                    !job.isDelivered() || job.queueId != part.queueId() || offset < from || offset >= first,
                    "%s was overtaken",
                    job);
        }
    }

    /** Some of the last pop's, from the first on. */
    void acknowledgeInOrder() {
        PopResult popped = lastInOrder;
        lastInOrder = null;
        if (popped == null || popped.parts().isEmpty()) {
            return;
        }
        PopResult.Part part = dice.pick(popped.parts());
        List<Lease> leases = part.messages().stream()
                .limit(dice.between(1, 6))
                .map(message -> new Lease(
                        Jobs.ORDERED_GROUP,
                        Job.TOPIC,
                        part.queueId(),
                        message.record().queueOffset(),
                        popped.popTimeMillis()))
                .toList();
        Setting<Long> offset = jobs.acknowledgedInOrder.get(part.queueId());
        long next = leases.get(leases.size() - 1).offset() + 1;
        // A repeated acknowledgement of an early message does not take back that of a later one.
        Fact acknowledged = next < Collections.max(possible(offset)) ? new Fact() : offset.propose(next);
        boolean current = popped.popTimeMillis() == desk.nowMillis(); // else a later pop may have taken the queue
        desk.onSuccess(
                desk.delivery.acknowledge(leases, true),
                (nothing, moment) -> acknowledged.writtenAt = current ? moment : Fact.NEVER);
    }
}
