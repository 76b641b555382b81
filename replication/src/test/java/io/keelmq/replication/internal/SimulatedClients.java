package io.keelmq.replication.internal;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.simulation.SeededRandom;
import io.keelmq.store.internal.simulation.Violation;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Sends messages, timers and transactions to whichever node takes itself for the leader, and pops and pulls them. It
 * checks each response against what was acknowledged before.
 */
final class SimulatedClients {
    private static final String TOPIC = "jobs";
    private static final String GROUP = "workers";
    private static final int QUEUES = 2;

    private enum Kind {
        PLAIN,
        TIMER,
        COMMIT,
        ROLLBACK
    }

    /** One message. The record's flag holds its number. */
    private static final class Job {
        final int number;
        final Kind kind;
        final long dueMillis;
        boolean stored;
        boolean mayBeProcessed;

        /** Where its half message is; null unless that was acknowledged. */
        DeduplicatedSend.Location half;

        Job(int number, Kind kind, long dueMillis) {
            this.number = number;
            this.kind = kind;
            this.dueMillis = dueMillis;
        }

        @Override
        public String toString() {
            return kind + "-" + number;
        }
    }

    private record Place(int queueId, long offset) {}

    private record Popped(Job job, Lease lease) {}

    private final SeededRandom random;
    private final CommittedLogModel commitLog;
    private final List<Job> jobs = new ArrayList<>();
    private final Map<Place, Job> places = new HashMap<>();
    private final List<Popped> popped = new ArrayList<>();
    private final List<TransactionManager.EndRequest> checks = new ArrayList<>();
    private final IdentityHashMap<CompletableFuture<?>, SimulatedNode> unanswered = new IdentityHashMap<>();
    private Throwable brokenInCallback;

    SimulatedClients(SeededRandom random, CommittedLogModel commitLog) {
        this.random = random;
        this.commitLog = commitLog;
    }

    /** Returns whether the topic exists now. */
    boolean createTopic(SimulatedNode leader) {
        return leader.attempt(() -> {
            leader.store
                    .metadata()
                    .putGroup(GroupConfig.fromJson(JSONObject.of("groupName", GROUP, "retryMaxTimes", 9999)));
            leader.store
                    .metadata()
                    .putTopic(TopicConfig.of(TOPIC, QUEUES).withAttributes(Map.of(TopicConfig.DEDUP_ATTRIBUTE, "60")));
        });
    }

    private <T> void onSuccess(SimulatedNode node, CompletableFuture<T> response, Consumer<T> receiver) {
        unanswered.put(response, node);
        var unused = response.whenComplete((value, failure) -> {
            unanswered.remove(response);
            try {
                if (failure == null && !node.host.isDead()) {
                    receiver.accept(value);
                }
            } catch (RuntimeException | AssertionError e) {
                brokenInCallback = e;
            }
        });
    }

    /** A future swallows what its callbacks throw. */
    void rethrowFromCallbacks() {
        if (brokenInCallback != null) {
            throw new Violation(brokenInCallback.getMessage(), brokenInCallback);
        }
    }

    private Job newJob(Kind kind, long dueMillis) {
        Job job = new Job(jobs.size(), kind, dueMillis);
        jobs.add(job);
        return job;
    }

    private MessageDraft draftOf(Job job, SimulatedNode node) {
        MessageDraft message = new MessageDraft()
                .born(node.host.time().epochMillis(), Host.NONE)
                .flag(job.number)
                .body(random.noise(random.between(1, random.oneOf(40, 40, 1500))));
        message.properties().put("UNIQ_KEY", job.toString()).put(MessageProperties.PRODUCER_GROUP, GROUP);
        return message;
    }

    private static Topic topicOf(MessageStore store) {
        Topic topic = store.metadata().topic(TOPIC);
        Violation.unless(topic != null, "a leader lacks the topic");
        return topic;
    }

    /** Does what an event loop does, so it may run while another thread of the leader waits. */
    void send(SimulatedNode leader) {
        Job job = newJob(Kind.PLAIN, 0);
        int queueId = random.below(QUEUES);
        AppendBatch batch = leader.store.appender().newBatch();
        batch.begin(topicOf(leader.store), queueId);
        batch.add(draftOf(job, leader));
        CompletableFuture<Void> response = leader.store.appender().append(batch);
        if (batch.refusal(0) == null) {
            onSuccess(leader, response, nothing -> {
                job.stored = true;
                saw(job, new Place(queueId, batch.queueOffset(0)), batch.position(0, 0));
            });
        }
    }

    void sendPending(SimulatedNode leader) {
        long dueMillis = leader.host.time().epochMillis() + TimeUnit.MINUTES.toMillis(random.oneOf(0, 1, 30));
        Job job = newJob(random.pick(List.of(Kind.TIMER, Kind.TIMER, Kind.COMMIT, Kind.ROLLBACK)), dueMillis);
        int queueId = random.below(QUEUES);
        MessageDraft message = draftOf(job, leader);
        message.properties().put(MessageProperties.TIMER_OUT, dueMillis);
        PendingRecord.makePending(message, TOPIC, queueId, dueMillis);
        int kind = job.kind == Kind.TIMER ? PendingRecord.TIMERS : PendingRecord.TRANSACTIONS;
        DeduplicatedSend send = new DeduplicatedSend(topicOf(leader.store), queueId, kind, List.of(message));
        onSuccess(leader, leader.store.delivery().storeDeduplicated(send), receipt -> {
            job.stored = true;
            job.half = job.kind == Kind.TIMER ? null : receipt.locations().get(0);
            requireCommitted(job, receipt.locations().get(0).position());
        });
    }

    /** Decides a transaction unasked, perhaps for a second time. */
    void decide(SimulatedNode leader) {
        List<Job> halves = jobs.stream().filter(job -> job.half != null).toList();
        if (!halves.isEmpty()) {
            Job job = random.pick(halves);
            end(leader, endOf(job, job.half.position(), job.half.offset()));
        }
    }

    /** Makes the leader's checks of undecided transactions reach this producer, and responds to earlier ones. */
    void respondToChecks(SimulatedNode leader) {
        leader.store.delivery().setProducers((group, topic) -> bytes -> {
            RecordView half = RecordView.of(bytes);
            checks.add(endOf(jobs.get(half.flag()), half.position(), half.queueOffset()));
        });
        while (!checks.isEmpty() && leader.isServing()) {
            end(leader, checks.remove(0));
        }
    }

    private static TransactionManager.EndRequest endOf(Job job, long position, long offset) {
        return new TransactionManager.EndRequest(
                GROUP, position, offset, job.toString(), job.kind == Kind.COMMIT, topic -> true);
    }

    private void end(SimulatedNode leader, TransactionManager.EndRequest request) {
        onSuccess(leader, leader.store.delivery().endTransaction(request), decided -> {});
    }

    void pop(SimulatedNode leader) {
        PopQuery query =
                new PopQuery(GROUP, TOPIC, -1, random.between(1, 32), 1 << 20, 60_000, true, false, "", ReadFilter.ALL);
        onSuccess(leader, leader.store.delivery().pop(query), result -> {
            for (PopResult.Part part : result.parts()) {
                for (PopResult.Message message : part.messages()) {
                    RecordView record = message.record();
                    Job job = jobs.get(record.flag());
                    requireCommitted(job, record.position());
                    Lease lease = new Lease(
                            GROUP, record.topic(), part.queueId(), record.queueOffset(), result.popTimeMillis());
                    popped.add(new Popped(job, lease));
                }
            }
        });
    }

    /** Acknowledges this share of the popped messages, and lets the other leases expire. */
    void acknowledge(SimulatedNode leader, int percent) {
        List<Popped> chosen =
                popped.stream().filter(any -> random.percent(percent)).toList();
        popped.clear();
        if (!chosen.isEmpty()) {
            chosen.forEach(one -> one.job().mayBeProcessed = true);
            List<Lease> leases = chosen.stream().map(Popped::lease).toList();
            onSuccess(leader, leader.store.delivery().acknowledge(leases, false), nothing -> {});
        }
    }

    /** Returns all messages that the node shows to consumers. */
    private List<Job> pullAll(SimulatedNode node) throws IOException {
        List<Job> found = new ArrayList<>();
        for (int queueId = 0; queueId < QUEUES; queueId++) {
            for (long offset = 0; offset < node.store.reader().maxOffset(TOPIC, queueId); ) {
                CompletableFuture<PullResult> pull =
                        node.store.reader().pull(new PullQuery(TOPIC, queueId, offset, 999, 1 << 20, ReadFilter.ALL));
                if (node.host.isDead()) {
                    throw new IOException("it died in a pull");
                }
                Violation.unless(pull.isDone(), "a pull on %s waits for a repair", node.id);
                try (PullResult result = pull.join()) {
                    RecordView record = new RecordView();
                    for (ByteBuffer slice : result.records()) {
                        for (int at = 0; record.wrap(slice, at, slice.limit()); at = record.end()) {
                            Job job = jobs.get(record.flag());
                            saw(job, new Place(queueId, record.queueOffset()), record.position());
                            Violation.unless(
                                    record.storeTimeMillis() >= job.dueMillis || job.kind != Kind.TIMER,
                                    "%s came early",
                                    job);
                            found.add(job);
                        }
                    }
                    Violation.unless(result.nextOffset() > offset, "a pull on %s is stuck at %d", node.id, offset);
                    offset = result.nextOffset();
                }
            }
        }
        return found;
    }

    void pull(SimulatedNode node) throws IOException {
        var unused = pullAll(node);
    }

    private void saw(Job job, Place place, long position) {
        requireCommitted(job, position);
        Job before = places.putIfAbsent(place, job);
        Violation.unless(before == null || before.equals(job), "%s has the offset of %s", job, before);
    }

    private void requireCommitted(Job job, long position) {
        Violation.unless(position < commitLog.end(), "a client was told of %s, which is not committed", job);
    }

    /** Returns what has yet to happen before all pending work is done, or null for nothing. */
    String pendingWork(SimulatedNode leader) throws IOException {
        long timers = leader.store.monitor().pendingCount(PendingRecord.TIMERS);
        long halves = leader.store.monitor().pendingCount(PendingRecord.TRANSACTIONS);
        long leases = leader.store.monitor().pendingCount(PendingRecord.LEASES);
        if (timers + halves + leases > 0) {
            return "%d timers, %d transactions and %d leases are pending".formatted(timers, halves, leases);
        }
        if (unanswered.values().stream().anyMatch(node -> node.equals(leader))) {
            return "a request has no response";
        }
        return pullAll(leader).stream()
                .filter(job -> !job.mayBeProcessed)
                .findFirst()
                .map(job -> job + " was never processed")
                .orElse(null);
    }

    /** Checks a node that has applied everything, once no work is pending. */
    void checkOutcome(SimulatedNode node) throws IOException {
        Violation.unless(pendingWork(node) == null, "on %s, %s", node.id, pendingWork(node));
        List<Job> found = pullAll(node);
        places.forEach((place, job) -> Violation.unless(found.contains(job), "%s has lost %s", node.id, job));
        for (Job job : jobs) {
            int times = Collections.frequency(found, job);
            boolean wanted = job.kind != Kind.ROLLBACK;
            Violation.unless(
                    times <= (wanted ? 1 : 0) && times >= (wanted && job.stored ? 1 : 0),
                    "%s has %s %d times",
                    node.id,
                    job,
                    times);
        }
    }
}
