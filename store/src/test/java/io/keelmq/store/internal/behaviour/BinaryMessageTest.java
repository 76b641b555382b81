package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelmq.message.internal.Header;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.offline.OfflineHandBack;
import io.keelmq.store.internal.read.KeyQuery;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that empty and null bodies, binary keys and binary headers come back exactly, on every delivery path. */
class BinaryMessageTest extends OfflineTestBase {
    private static final byte[] EMPTY = {};
    private static final byte[] SEPARATORS = {0, 1, 2, ' ', ':', ';', -1};
    private static final List<Header> HEADERS =
            List.of(new Header(SEPARATORS, SEPARATORS), new Header(EMPTY, null), new Header(SEPARATORS, EMPTY));

    private static MessageDraft draft(int number) {
        return switch (number) {
            case 0 -> new MessageDraft().body(EMPTY);
            case 1 -> new MessageDraft().nullBody().key(SEPARATORS);
            default -> new MessageDraft().body(EMPTY).key(EMPTY).headers(HEADERS);
        };
    }

    private static void assertAsSent(List<RecordView> records) {
        assertThat(records)
                .extracting(RecordView::bodyBytes, RecordView::hasNullBody, RecordView::key, RecordView::headers)
                .containsExactly(
                        tuple(0, false, null, List.of()),
                        tuple(0, true, SEPARATORS, List.of()),
                        tuple(0, false, EMPTY, HEADERS));
    }

    @BeforeEach
    void createTopic() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("t", 1));
    }

    private void sendAll(int pendingKind) {
        for (int number = 0; number < 3; number++) {
            MessageDraft message = draft(number).born(rig.nowMillis, Host.NONE);
            if (pendingKind != DeduplicatedSend.NOT_PENDING) {
                message.properties().put("UNIQ_KEY", "id" + number);
                PendingRecord.makePending(message, "t", 0, rig.nowMillis + 1000);
            }
            Topic topic = rig.store.metadata().topic("t");
            rig.store
                    .delivery()
                    .storeDeduplicated(new DeduplicatedSend(topic, 0, pendingKind, List.of(message)))
                    .join();
        }
    }

    private List<RecordView> read(String topic) throws IOException {
        rig.run(StoreTask.DISPATCH);
        return rig.store.reader().copyRecords(topic, 0, 0, 9).join().stream()
                .map(RecordView::of)
                .toList();
    }

    private List<Long> offsetsWithKey(byte[] key) {
        return rig.store.reader().byKey(KeyQuery.ofBinaryKey("t", key, 0, Long.MAX_VALUE, 9)).join().records().stream()
                .map(record -> RecordView.of(record).queueOffset())
                .toList();
    }

    private void crashAndPass(Duration time) throws IOException {
        rig.kill();
        rig.keepOnlyTheLog();
        rig.nowMillis += time.toMillis();
        rig.open().run(StoreTask.FIRE_TIMERS, StoreTask.FIRE_TIMERS);
    }

    @Test
    void theyAreRecoveredVerifiedAndFoundByKey() throws IOException {
        sendAll(DeduplicatedSend.NOT_PENDING);
        crashAndPass(Duration.ZERO);

        assertAsSent(read("t"));
        assertThat(offsetsWithKey(SEPARATORS)).containsExactly(1L);
        assertThat(offsetsWithKey(EMPTY)).containsExactly(2L);
        assertThat(offsetsWithKey(new byte[] {0})).isEmpty();
        rig.stop();
        assertHealthy();
        assertThat(((OfflineHandBack.Done) handBack()).ignoredByRocketMq())
                .singleElement()
                .asString()
                .contains("binary keys", "2 message(s)");
    }

    @Test
    void theyPassThroughTheTimer() throws IOException {
        sendAll(PendingRecord.TIMERS);
        crashAndPass(Duration.ofSeconds(1));

        assertAsSent(read("t"));
        assertThat(offsetsWithKey(EMPTY)).containsExactly(2L);
    }

    @Test
    void theyPassThroughATransaction() throws IOException {
        sendAll(PendingRecord.TRANSACTIONS);
        crashAndPass(Duration.ZERO);
        for (int number = 0; number < 3; number++) {
            assertThat(rig.store
                            .delivery()
                            .decideTransaction("id" + number, true)
                            .join())
                    .isTrue();
        }

        assertAsSent(read("t"));
    }

    @Test
    void theyPassThroughRetriesAndDeadLetters() throws IOException {
        sendAll(DeduplicatedSend.NOT_PENDING);
        for (RecordView record : read("t")) {
            rig.store
                    .delivery()
                    .sendBack(GroupConfig.of("pulls"), record.position(), 1, 9)
                    .join();
            rig.store
                    .delivery()
                    .sendBack(GroupConfig.of("fails"), record.position(), -1, 9)
                    .join();
        }
        rig.store
                .delivery()
                .pop(new PopQuery("pops", "t", 0, 9, 1 << 20, 1000, true, false, "", ReadFilter.ALL))
                .join();
        crashAndPass(Duration.ofSeconds(2));

        assertAsSent(read(Names.retryTopic("pulls")));
        assertAsSent(read(Names.deadLetterTopic("fails")));
        assertAsSent(read(Names.popRetryTopic("pops", "t")));
    }
}
