package io.keelmq.store.internal.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests moving POP retries out of the shared retry topics of store format 1 and RocketMQ. */
class LegacyRetriesTest extends StoreTestBase {
    private static final String SHARED = "%RETRY%a_b_c";

    @BeforeEach
    void createGroupsAndTopics() throws IOException {
        rig.open();
        for (String topic : List.of("c", "b_c", "orders", SHARED)) {
            rig.store.metadata().putTopic(TopicConfig.of(topic, 1));
        }
        for (String group : List.of("a", "a_b", "a_b_c")) {
            rig.store.metadata().putGroup(GroupConfig.of(group));
        }
    }

    private long put(String topic, int queueId, MessageDraft message) throws IOException {
        AppendBatch batch = rig.store.appender().newBatch();
        batch.begin(rig.store.metadata().topic(topic), queueId);
        batch.add(message);
        var unused = rig.store.appender().append(batch);
        rig.run(StoreTask.FLUSH, StoreTask.DISPATCH);
        return batch.position(0, 0);
    }

    private long putRetry(String body, String... properties) throws IOException {
        MessageDraft message = TestStore.draft(body).reconsumeTimes(1);
        for (String property : properties) {
            message.properties().put(property.split("=", -1)[0], property.split("=", -1)[1]);
        }
        return put(SHARED, 0, message);
    }

    /** Restarts twice, the second time with only the log, to reveal anything that is moved twice. */
    private void restart() throws IOException {
        rig.stop();
        rig.open().run(StoreTask.FIRE_TIMERS, StoreTask.FLUSH);
        rig.kill();
        rig.keepOnlyTheLog();
        rig.open().run(StoreTask.FIRE_TIMERS, StoreTask.FLUSH, StoreTask.DISPATCH);
    }

    private List<String> pop(String group, String topic) throws IOException {
        CompletableFuture<PopResult> popped = rig.store
                .delivery()
                .pop(new PopQuery(group, topic, -1, 32, 1 << 20, 60_000, true, false, "", ReadFilter.ALL));
        rig.run(StoreTask.FLUSH);
        return popped.join().parts().stream()
                .filter(PopResult.Part::retry)
                .flatMap(part -> part.messages().stream())
                .map(message -> new String(message.record().body(), UTF_8) + " #"
                        + message.record().reconsumeTimes())
                .toList();
    }

    @Test
    void eachUnreadRetryReachesItsOwnGroupOnceAndNoOther() throws IOException {
        putRetry("read before", "ORIGIN_GROUP=a", "RETRY_TOPIC=b_c");
        long position = putRetry("of format 1", "ORIGIN_GROUP=a", "RETRY_TOPIC=b_c");
        putRetry("of RocketMQ", "ORIGIN_GROUP=a_b", "1ST_POP_TIME=1");
        put("c", 0, TestStore.draft("without a group"));
        putRetry("without a group", "1ST_POP_TIME=1");
        putRetry("sent back", "RETRY_TOPIC=orders", "REAL_TOPIC=" + SHARED, "1ST_POP_TIME=1", "ORIGIN_GROUP=a");
        rig.store.offsets().commit("a", SHARED, 0, 1);

        restart();

        assertThat(pop("a", "b_c")).containsExactly("of format 1 #1");
        assertThat(pop("a_b", "c")).containsExactly("of RocketMQ #1", "without a group #1");
        assertThat(rig.consume(SHARED, 0, null))
                .extracting(TestStore.Sent::body)
                .containsExactly("sent back");
        assertThat(rig.byKey(SHARED, "id-" + "of format 1".hashCode())).isEmpty();
        assertThat(rig.await(rig.store.reader().byPosition(position))).isEmpty();
    }

    @Test
    void aRetryThatWasInFlightComesAgainUnderTheNewName() throws IOException {
        putRetry("in flight", "ORIGIN_GROUP=a", "RETRY_TOPIC=b_c");
        rig.store.offsets().commit("a", SHARED, 0, 1);
        rig.store.metadata().putTopic(PendingRecord.TOPIC);
        put(
                Names.PENDING_TOPIC,
                PendingRecord.LEASES,
                new Lease("a", SHARED, 0, 0, rig.nowMillis).draft(rig.nowMillis, true));

        restart();

        assertThat(pop("a_b", "c")).isEmpty();
        assertThat(pop("a", "b_c")).containsExactly("in flight #2");
    }

    @Test
    void aGroupOrTopicThatIsCreatedAgainInheritsNone() throws IOException {
        putRetry("of the old group", "ORIGIN_GROUP=a");
        putRetry("of the old topic", "ORIGIN_GROUP=a_b");
        rig.store.metadata().deleteGroup("a", true);
        rig.store.metadata().putGroup(GroupConfig.of("a"));
        rig.store.metadata().deleteTopic("c");
        rig.store.metadata().putTopic(TopicConfig.of("c", 1));

        restart();

        assertThat(pop("a", "b_c")).isEmpty();
        assertThat(pop("a_b", "c")).isEmpty();
    }
}
