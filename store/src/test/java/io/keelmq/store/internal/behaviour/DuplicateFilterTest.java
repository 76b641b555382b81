package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.dedup.DuplicateFilter;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DuplicateFilterTest extends StoreTestBase {
    private static final String TOPIC = "payments";

    private Topic setWindow(int seconds) throws IOException {
        rig.store
                .metadata()
                .putTopic(TopicConfig.of(TOPIC, 2).withAttributes(Map.of(TopicConfig.DEDUP_ATTRIBUTE, "" + seconds)));
        return rig.store.metadata().topic(TOPIC);
    }

    private boolean isNew(String body) {
        DuplicateFilter.BatchCheck check = rig.store.delivery().newDuplicateCheck();
        boolean isNew = check.isNew(
                rig.store.metadata().topic(TOPIC), TestStore.draft(body).properties());
        check.endBatch();
        return isNew;
    }

    @Test
    void idsStoredBeforeARestartAreLoadedByTheFirstSend() throws IOException {
        rig.open();
        setWindow(600);
        for (int i = 0; i < 5000; i++) {
            rig.send(TOPIC, i % 10 == 0 ? 1 : 0);
        }
        rig.kill();
        rig.open();

        assertThat(isNew("starts the load")).isFalse();

        assertThat(rig.sent).noneMatch(message -> isNew(message.body()));
        assertThat(isNew("another")).isTrue();
    }

    @Test
    void aLongerWindowBringsBackTheIdsThatWereDropped() throws IOException {
        rig.open();
        setWindow(1);
        isNew("starts the load");
        TestStore.Sent early = rig.send(TOPIC, 0);
        rig.run(StoreTask.DISPATCH);
        rig.nowMillis += 3_600_000;
        rig.send(TOPIC, 0);
        rig.run(StoreTask.DISPATCH);

        setWindow(7200);

        assertThat(isNew("starts another load")).isFalse();
        assertThat(isNew(early.body())).isFalse();
        assertThat(isNew("another")).isTrue();
    }

    @Test
    void aLookupWaitsForTheCopyThatAnEventLoopHasAcceptedButNotAppended() throws IOException {
        rig.open();
        Topic topic = setWindow(600);
        isNew("starts the load");
        DuplicateFilter.BatchCheck loop = rig.store.delivery().newDuplicateCheck();
        assertThat(loop.isNew(topic, TestStore.draft("raced").properties())).isTrue();

        CompletableFuture<DeduplicatedSend.Receipt> resend = rig.store
                .delivery()
                .storeDeduplicated(new DeduplicatedSend(
                        topic, 1, DeduplicatedSend.NOT_PENDING, List.of(TestStore.draft("raced"))));
        TestStore.Sent first = rig.offer(TOPIC, 0, "raced").sent();
        loop.endBatch();

        assertThat(rig.await(resend).locations())
                .containsExactly(new DeduplicatedSend.Location(0, 0, first.position()));
        assertThat(rig.consume(TOPIC, 1, null)).isEmpty();
    }
}
