package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests when sends are acknowledged and visible in each flush mode, and what a failed fsync does. */
class FlushTest extends StoreTestBase {
    private static TopicConfig topic(String name, FlushMode mode) {
        return TopicConfig.of(name, 1).withAttributes(Map.of(TopicConfig.FLUSH_ATTRIBUTE, mode.name()));
    }

    @ParameterizedTest
    @EnumSource(FlushMode.class)
    void aTopicsModeOverridesTheBrokers(FlushMode brokers) throws IOException {
        rig.settings = config -> config.with(FlushPolicy.DEFAULT.withMode(brokers));
        rig.open().store.metadata().putTopic(topic("payments", FlushMode.SYNC_FLUSH));
        rig.store.metadata().putTopic(topic("clicks", FlushMode.ASYNC_FLUSH));
        rig.store.metadata().putTopic(TopicConfig.of("plain", 1));
        List<String> woken = new ArrayList<>();
        rig.store.onVisible((name, queueId) -> woken.add(name));

        TestStore.SendResult payment = rig.offer("payments", 0, "p");
        assertThat(rig.offer("clicks", 0, "c").acknowledged()).isCompleted();
        assertThat(rig.offer("plain", 0, "x").acknowledged().isDone()).isEqualTo(brokers == FlushMode.ASYNC_FLUSH);

        assertThat(rig.consume("clicks", 0, null)).hasSize(1);
        assertThat(payment.acknowledged()).isNotDone();
        assertThat(rig.consume("payments", 0, null)).isEmpty();
        assertThat(rig.byKey("payments", "p")).isEmpty();
        assertThat(rig.store.reader().byPosition(payment.sent().position()).join())
                .isEmpty();
        assertThat(rig.store.reader().dispatchedMaxOffset("payments", 0).join()).isZero();
        assertThat(woken).doesNotContain("payments");

        rig.run(StoreTask.FLUSH);

        assertThat(payment.acknowledged()).isCompleted();
        assertThat(woken).contains("payments");
        assertThat(rig.consume("payments", 0, null)).containsExactly(payment.sent());
    }

    @Test
    void asyncSendsWaitOnceTooMuchIsUnflushed() throws IOException {
        rig.settings = config -> config.with(new FlushPolicy(FlushMode.ASYNC_FLUSH, Duration.ofHours(1), 10_000));
        rig.open().store.metadata().putTopic(TopicConfig.of("t", 1));

        assertThat(rig.offer("t", 0, "x".repeat(6000)).acknowledged()).isCompleted();
        TestStore.SendResult beyond = rig.offer("t", 0, "x".repeat(6000));

        assertThat(beyond.acknowledged()).isNotDone();
        rig.run(StoreTask.FLUSH);
        assertThat(beyond.acknowledged()).isCompleted();
    }

    @Test
    void anAwaitedCommitIsAsDurableAsAMessage() throws IOException {
        rig.open().store.metadata().putTopic(topic("t", FlushMode.SYNC_FLUSH));

        CompletableFuture<Void> commit = rig.store.offsets().commitDurably("g", "t", 0, 0);
        rig.run(StoreTask.WRITE_OFFSETS);

        assertThat(commit).isNotDone();
        rig.run(StoreTask.FLUSH);
        assertThat(commit).isCompleted();
    }

    @Test
    void aFailedFlushStopsWritesUntilRestartButNotReads() throws IOException {
        rig.open().store.metadata().putTopic(topic("t", FlushMode.SYNC_FLUSH));
        rig.send("t", 0);
        TestStore.SendResult doomed = rig.offer("t", 0, "doomed");

        rig.faults.flushesFail = true;
        assertThatThrownBy(() -> rig.run(StoreTask.FLUSH)).isInstanceOf(FlushFailedException.class);
        rig.faults.flushesFail = false;

        assertThat(doomed.acknowledged()).isCompletedExceptionally();
        assertThatThrownBy(() -> rig.run(StoreTask.FLUSH)).as("no second try").isInstanceOf(FlushFailedException.class);
        assertThat(rig.offer("t", 0, "later").refusal().message()).contains("Input/output error", "restart");
        assertThatThrownBy(() -> rig.store.metadata().putTopic(TopicConfig.of("u", 1)))
                .hasMessageContaining("stopped writing");
        rig.assertAllServed();
        assertThatThrownBy(rig::stop).isInstanceOf(FlushFailedException.class);
        assertThat(rig.root.resolve("abort")).exists();
        assertThat(rig.open().offer("t", 0, "after the restart").refusal()).isNull();
    }
}
