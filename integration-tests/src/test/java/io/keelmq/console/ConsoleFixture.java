package io.keelmq.console;

import static io.keelmq.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Admin;
import io.keelmq.client.Filter;
import io.keelmq.client.Message;
import io.keelmq.client.MessageHandler;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.keelmq.client.QueueProgress;
import io.keelmq.client.StartPosition;
import io.keelmq.client.TopicSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Provides a broker with producers and consumers for the console tests. Each test uses its own topics and groups. */
final class ConsoleFixture implements AutoCloseable {
    final EmbeddedBroker broker = EmbeddedBroker.start(Map.of("mappedFileSizeCommitLog", "8MiB"));
    final Admin admin = Admin.builder(broker.nameService()).build();
    final Producer producer = Producer.builder(broker.nameService()).build();

    private final List<PushConsumer> consumers = new ArrayList<>();

    /** One queue, with the keys {@code NAME-0} and so on, the bodies {@code body 0} and so on, and the tag {@code new}. */
    void topic(String name, int messages) {
        admin.createTopic(TopicSpec.of(name).queues(1));
        for (int i = 0; i < messages; i++) {
            producer.send(Message.builder(name)
                    .key(name + "-" + i)
                    .tag("new")
                    .body("body " + i)
                    .build());
        }
    }

    /** Creates a consumer group without members, positioned at the start of the topic. */
    void idleGroup(String group, String topic) {
        admin.createGroup(group);
        admin.resetOffsets(group, topic, StartPosition.earliest());
    }

    /** Returns when the group has caught up. A message whose handler throws is dead-lettered at once. */
    void consume(String group, String topic, Filter filter, MessageHandler handler) {
        consumers.add(PushConsumer.builder(broker.nameService(), group)
                .subscribe(topic, filter)
                .startFrom(StartPosition.earliest())
                .concurrency(1)
                .maxRetries(0)
                .start(handler));
        eventually(() -> assertThat(admin.progress(group, topic))
                .isNotEmpty()
                .allSatisfy(queue -> assertThat(queue.committedOffset()).hasValue(queue.endOffset())));
    }

    long lagOf(String group, String topic) {
        return admin.progress(group, topic).stream()
                .mapToLong(QueueProgress::lag)
                .sum();
    }

    void stopConsumers() {
        consumers.forEach(PushConsumer::close);
        consumers.clear();
    }

    @Override
    public void close() {
        producer.close();
        admin.close();
        broker.close();
    }
}
