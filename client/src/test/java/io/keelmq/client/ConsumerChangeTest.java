package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that a group which switches from {@link PopConsumer} to another kind of consumer receives its unacknowledged
 * messages.
 */
class ConsumerChangeTest extends SdkFixture {
    @BeforeEach
    void popThreeAndAcknowledgeOne(@TempDir Path folder) {
        ownBroker(folder);
        createTopic(1);
        sendAll(numbers(0, 3));
        try (PopConsumer pop = PopConsumer.builder(nameService(), group, topic).start()) {
            List<PoppedMessage> popped = pop.receive(3, Duration.ofMinutes(10), TIMEOUT);
            popped.get(0).ack();

            popped.subList(1, 3).forEach(message -> message.extend(Duration.ofMillis(1)));
        }
        eventually().until(() -> !admin().topic(popRetries()).isEmpty() && lagIn(popRetries()) == 2);
    }

    private String popRetries() {
        return "%RETRY%" + group + "+" + topic;
    }

    private long lagIn(String retries) {
        return admin().progress(group, retries).get(0).lag();
    }

    @Test
    void aPushConsumerGetsThem() {
        Collection<ReceivedMessage> received = collect(push());

        awaitBodies(received, numbers(1, 3));
        assertThat(received).allMatch(message -> message.topic().equals(topic));
        eventually().until(() -> lagIn(popRetries()) + lagIn("%RETRY%" + group) == 0);
    }

    @Test
    void aPullConsumerGetsThem() {
        PullConsumer consumer =
                open(PullConsumer.builder(nameService(), group).subscribe(topic).start());
        List<ReceivedMessage> received = new ArrayList<>();

        eventually().until(() -> {
            received.addAll(consumer.poll(SHORT));
            return received.size() >= 2 && lagIn(popRetries()) == 0;
        });

        assertSame(bodies(received), numbers(1, 3));
        assertThat(received).allMatch(message -> message.topic().equals(topic));
    }
}
