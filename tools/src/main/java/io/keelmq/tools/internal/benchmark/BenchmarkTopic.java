package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.Admin;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.client.QueueId;
import io.keelmq.client.TopicInfo;
import io.keelmq.client.TopicSpec;
import io.keelmq.tools.internal.ToolException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Finds or creates the topic of one workload, on one broker. Closing deletes the topic only if the benchmark created it. */
final class BenchmarkTopic implements AutoCloseable {
    private static final String SYNC_FLUSH = "SYNC_FLUSH";
    private static final String DEDUP_WINDOW_SECONDS = "600";

    private final Admin admin;
    private final BrokerInfo broker;
    private final String name;
    private final int queueCount;
    private final boolean created;
    private final boolean keep;

    private BenchmarkTopic(Admin admin, BrokerInfo broker, String name, int queueCount, boolean created, boolean keep) {
        this.admin = admin;
        this.broker = broker;
        this.name = name;
        this.queueCount = queueCount;
        this.created = created;
        this.keep = keep;
    }

    /** Uses the first broker, by name, that has the topic. If none has it, creates it on the first broker. */
    static BenchmarkTopic open(Admin admin, WorkloadPlan plan, long runId, Consumer<String> notes) {
        String name = Objects.requireNonNullElse(
                plan.topic(),
                "keelmq-bench-" + plan.workload() + "-" + HexFormat.of().toHexDigits((int) runId));
        List<TopicInfo> existing = admin.topic(name);
        for (BrokerInfo broker : admin.brokers()) {
            for (TopicInfo topic : existing) {
                if (topic.broker().equals(broker.name())) {
                    return useExisting(admin, broker, topic, plan, notes);
                }
            }
        }
        if (plan.workload().reads() && plan.once() && plan.topic() != null) {
            throw new ToolException(
                    "topic " + name + " does not exist; fill it first with: send --topic " + name + " --keep-topic");
        }
        BrokerInfo broker = admin.brokers().get(0);
        TopicSpec spec = TopicSpec.of(name).queues(plan.queues()).broker(broker.name());
        try {
            admin.createTopic(withAttributes(spec, plan.workload()));
        } catch (KeelException e) {
            if (e.reason() != KeelException.Reason.UNSUPPORTED) {
                throw e;
            }
            notes.accept(
                    plan.workload() == Workload.DEDUP
                            ? broker.name() + " cannot de-duplicate, so these are plain sends"
                            : broker.name() + " does not know the topic attribute " + TopicSpec.FLUSH_MODE
                                    + ", so its own flush mode applies: these sends are durable only if it runs with flushDiskType=SYNC_FLUSH");
            admin.createTopic(spec);
        }
        return new BenchmarkTopic(admin, broker, name, plan.queues(), true, plan.keepTopic());
    }

    private static TopicSpec withAttributes(TopicSpec spec, Workload workload) {
        if (workload == Workload.DEDUP) {
            return spec.attribute(TopicSpec.DEDUP_WINDOW_SECONDS, DEDUP_WINDOW_SECONDS);
        }
        return workload.isDurable() ? spec.attribute(TopicSpec.FLUSH_MODE, SYNC_FLUSH) : spec;
    }

    private static BenchmarkTopic useExisting(
            Admin admin, BrokerInfo broker, TopicInfo topic, WorkloadPlan plan, Consumer<String> notes) {
        int queueCount = Math.min(topic.readQueues(), topic.writeQueues());
        if (queueCount < 1) {
            throw new ToolException("topic " + topic.name() + " has no queue that is both read and written");
        }
        if (plan.workload().isDurable()
                && !SYNC_FLUSH.equalsIgnoreCase(topic.attributes().get(TopicSpec.FLUSH_MODE))) {
            notes.accept("topic " + topic.name()
                    + " exists and does not ask for SYNC_FLUSH, so these sends may not be durable");
        }
        if (plan.workload() == Workload.DEDUP
                && topic.attributes()
                        .getOrDefault(TopicSpec.DEDUP_WINDOW_SECONDS, "0")
                        .equals("0")) {
            notes.accept("topic " + topic.name() + " exists and does not de-duplicate, so these are plain sends");
        }
        return new BenchmarkTopic(admin, broker, topic.name(), queueCount, false, true);
    }

    String name() {
        return name;
    }

    BrokerInfo broker() {
        return broker;
    }

    boolean isNew() {
        return created;
    }

    List<QueueId> queues() {
        return IntStream.range(0, queueCount)
                .mapToObj(index -> new QueueId(name, broker.name(), index))
                .toList();
    }

    @Override
    public void close() {
        if (!keep) {
            admin.deleteTopic(name);
        }
    }
}
