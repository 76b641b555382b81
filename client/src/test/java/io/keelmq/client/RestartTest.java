package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Tag("any-broker")
@Isolated("it restarts the shared broker")
class RestartTest extends SdkFixture {
    @Test
    void everyClientContinuesAfterARestartAndNothingIsLost() throws InterruptedException {
        createTopic(4);
        Producer producer = open(Producer.builder(nameService())
                .sendTimeout(Duration.ofMinutes(3))
                .bufferBytes(64 << 10)
                .build());
        Collection<ReceivedMessage> concurrent = collect(push());
        Collection<ReceivedMessage> ordered = new ConcurrentLinkedQueue<>();
        PushConsumer.Builder inOrder = PushConsumer.builder(nameService(), group + "-ordered")
                .subscribe(topic)
                .ordered();
        open(inOrder.start(ordered::add));
        open(inOrder.start(ordered::add));
        PullConsumer pull = open(PullConsumer.builder(nameService(), group + "-pull")
                .subscribe(topic)
                .start());
        PopConsumer pop =
                open(PopConsumer.builder(nameService(), group + "-pop", topic).start());
        List<CompletableFuture<SendResult>> sends = new ArrayList<>();
        AtomicBoolean restarted = new AtomicBoolean();
        Thread sender = new Thread(() -> {
            for (int after = 0; after < 200; after += restarted.get() ? 1 : 0) {
                sends.add(producer.sendAsync(keyed(Integer.toString(sends.size()))));
                LockSupport.parkNanos(1_000_000);
            }
        });
        sender.start();
        eventually().until(() -> concurrent.size() > 100);

        try {
            SharedBroker.restart();
        } finally {
            restarted.set(true);
            sender.join();
        }

        awaitReadable(sends);
        Set<String> all = Set.copyOf(numbers(0, sends.size()));
        assertKeysInOrder(bodies(stored()));
        eventually()
                .until(() -> Set.copyOf(bodies(concurrent)).equals(all)
                        && Set.copyOf(bodies(ordered)).equals(all));
        assertKeysInOrder(bodies(ordered));
        Set<String> polled = new HashSet<>();
        Set<String> popped = new HashSet<>();
        while (!polled.equals(all)) {
            List<ReceivedMessage> some = pull.poll(TIMEOUT);
            assertThat(some).isNotEmpty();
            polled.addAll(bodies(some));
        }
        while (!popped.equals(all)) {
            List<PoppedMessage> some = pop.receive(32, Duration.ofHours(1), TIMEOUT);
            assertThat(some).isNotEmpty();
            some.forEach(one -> popped.add(one.message().bodyText()));
        }
    }
}
