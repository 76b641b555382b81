package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.admin.UnsupportedAttributeException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.tools.internal.ToolException;
import java.io.Closeable;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** The topic of one workload, on one broker. Closing deletes it only if it was created here and is not to be kept. */
final class BenchmarkTopic implements Closeable {
    private static final String SYNC_FLUSH = "SYNC_FLUSH";

    private final TopicAdmin admin;
    private final BrokerEndpoint broker;
    private final TopicSettings settings;
    private final boolean created;
    private final boolean keep;

    private BenchmarkTopic(
            TopicAdmin admin, BrokerEndpoint broker, TopicSettings settings, boolean created, boolean keep) {
        this.admin = admin;
        this.broker = broker;
        this.settings = settings;
        this.created = created;
        this.keep = keep;
    }

    /** Takes the first broker, by name, that has the topic; or creates it on the first of all. */
    static BenchmarkTopic open(NameService nameService, TopicAdmin admin, Plan plan, long runId, Consumer<String> notes)
            throws IOException {
        String name = Objects.requireNonNullElse(
                plan.topic(),
                "keelmq-bench-" + plan.workload() + "-" + HexFormat.of().toHexDigits((int) runId));
        List<BrokerEndpoint> brokers = nameService.brokers();
        for (BrokerEndpoint broker : brokers) {
            TopicSettings existing = admin.find(broker, name).orElse(null);
            if (existing != null) {
                if (Math.min(existing.readQueues(), existing.writeQueues()) < 1) {
                    throw new ToolException("topic " + name + " has no queue that is both read and written");
                }
                if (plan.workload().isDurable()
                        && !SYNC_FLUSH.equalsIgnoreCase(existing.attributes().get(TopicSettings.FLUSH))) {
                    notes.accept("topic " + name
                            + " exists and does not ask for SYNC_FLUSH, so these sends may not be durable");
                }
                return new BenchmarkTopic(admin, broker, existing, false, true);
            }
        }
        if (plan.workload().reads() && plan.once() && plan.topic() != null) {
            throw new ToolException(
                    "topic " + name + " does not exist; fill it first with: send --topic " + name + " --keep-topic");
        }
        BrokerEndpoint broker = brokers.get(0);
        TopicSettings settings = TopicSettings.of(name, plan.queues());
        try {
            admin.create(
                    broker,
                    settings.withAttribute(TopicSettings.FLUSH, plan.workload().isDurable() ? SYNC_FLUSH : null));
        } catch (UnsupportedAttributeException e) {
            notes.accept(
                    broker.name() + " does not know the topic attribute " + TopicSettings.FLUSH
                            + ", so its own flush mode applies: these sends are durable only if it runs with flushDiskType=SYNC_FLUSH");
            admin.create(broker, settings);
        }
        return new BenchmarkTopic(admin, broker, settings, true, plan.keepTopic());
    }

    String name() {
        return settings.name();
    }

    BrokerEndpoint broker() {
        return broker;
    }

    boolean isNew() {
        return created;
    }

    List<TopicQueue> queues() {
        return TopicQueue.range(broker, name(), Math.min(settings.readQueues(), settings.writeQueues()));
    }

    @Override
    public void close() throws IOException {
        if (!keep) {
            admin.delete(List.of(broker), name());
        }
    }
}
