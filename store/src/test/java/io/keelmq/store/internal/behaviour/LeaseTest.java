package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest extends StoreTestBase {
    private static final String GROUP = "workers";
    private static final String TOPIC = "jobs";
    private static final long MINUTE = 60_000;

    private void fill(int messages) throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of(TOPIC, 1));
        for (int i = 0; i < messages; i++) {
            rig.send(TOPIC, 0);
        }
        rig.run(StoreTask.DISPATCH);
    }

    private List<Lease> pop(int max) throws IOException {
        return pop(max, false, ReadFilter.ALL);
    }

    /** Pops, and has another thread run the action to its end while the first message is being read. */
    private List<Lease> popWhile(boolean ordered, Supplier<CompletableFuture<Void>> action) throws IOException {
        AtomicBoolean first = new AtomicBoolean(true);
        return pop(
                2,
                ordered,
                new ReadFilter(
                        null,
                        record -> {
                            if (first.getAndSet(false)) {
                                runOnAnotherThread(action);
                            }
                            return true;
                        },
                        null));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is awaited
    private static void runOnAnotherThread(Supplier<CompletableFuture<Void>> action) {
        assertThat(CompletableFuture.supplyAsync(action).thenCompose(done -> done))
                .succeedsWithin(Duration.ofSeconds(10));
    }

    private List<Lease> pop(int max, boolean ordered, ReadFilter filter) throws IOException {
        PopResult popped = rig.await(rig.store
                .delivery()
                .pop(new PopQuery(GROUP, TOPIC, -1, max, 1 << 20, MINUTE, true, ordered, "", filter)));
        return popped.parts().stream()
                .flatMap(part -> part.messages().stream())
                .map(message -> new Lease(
                        GROUP, message.record().topic(), 0, message.record().queueOffset(), popped.popTimeMillis()))
                .toList();
    }

    /** Has another thread start the work just before the next write, and holds that write until the work waits for it. */
    private <T> Future<T> startBeforeNextWrite(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task);
        rig.faults.beforeNextWrite = () -> {
            thread.start();
            await().pollInterval(Duration.ofMillis(1)).until(() -> waitsForStateWriter(thread));
        };
        return task;
    }

    private static boolean waitsForStateWriter(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return thread.getState() == Thread.State.BLOCKED
                && stack.length > 0
                && stack[0].getClassName().equals(StateWriter.class.getName());
    }

    private long logEnd() {
        return rig.store.monitor().log().written();
    }

    private long leases() {
        return rig.store.monitor().pendingCount(PendingRecord.LEASES);
    }

    private List<String> retriesAfter(long millis) throws IOException {
        rig.nowMillis += millis;
        rig.run(StoreTask.FIRE_TIMERS);
        return rig.consume(Names.popRetryTopic(GROUP, TOPIC), 0, null).stream()
                .map(TestStore.Sent::body)
                .toList();
    }

    @Test
    void aPopAndItsAcknowledgementAreOneSmallRecordEach() throws IOException {
        fill(80);
        pop(40);
        long before = logEnd();

        List<Lease> popped = pop(32);
        assertThat(logEnd() - before).isBetween(1L, 300L);
        rig.await(rig.store.delivery().acknowledge(popped, false));

        assertThat(logEnd() - before).isLessThan(600);
        assertThat(leases()).isEqualTo(40);
    }

    @Test
    void changingAnInvisibleTimeFlushesNothing() throws IOException {
        fill(2);
        Lease lease = pop(2).get(0);
        long flushed = rig.store.monitor().log().flushed();

        for (int i = 0; i < 3; i++) {
            rig.nowMillis++;
            long popTime = rig.await(rig.store.delivery().extend(lease, 10 * MINUTE, false, true))
                    .orElseThrow()
                    .popTimeMillis();
            assertThat(rig.await(rig.store.delivery().extend(lease, 0, false, true)))
                    .as("the old handle")
                    .isEmpty();
            lease = lease.poppedAt(popTime);
        }

        assertThat(rig.store.monitor().log().flushed()).isEqualTo(flushed);
        assertThat(retriesAfter(2 * MINUTE)).containsExactly("message-1");
        assertThat(retriesAfter(10 * MINUTE)).containsExactly("message-1", "message-0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "kill", "rebuild"})
    void onlyTheUnacknowledgedMessagesComeAgainAfterARestart(String how) throws IOException {
        fill(100);
        List<Lease> popped = new ArrayList<>(pop(100));
        popped.removeIf(lease -> lease.offset() % 30 == 3);
        rig.await(rig.store.delivery().acknowledge(popped, false));

        if (how.equals("stop")) {
            rig.stop();
        } else {
            rig.kill();
        }
        if (how.equals("rebuild")) {
            rig.keepOnlyTheLog();
        }
        rig.open();

        assertThat(leases()).isEqualTo(4);
        assertThat(retriesAfter(MINUTE - 1)).isEmpty();
        assertThat(retriesAfter(1)).containsExactlyInAnyOrder("message-3", "message-33", "message-63", "message-93");
        assertThat(leases()).isZero();
    }

    @Test
    void aPopThatIsReadingDoesNotHoldUpAcknowledgements() throws IOException {
        fill(5);
        List<Lease> earlier = pop(3);

        assertThat(popWhile(false, () -> rig.store.delivery().acknowledge(earlier, false)))
                .extracting(Lease::offset)
                .containsExactly(3L, 4L);
        assertThat(leases()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPopLeasesNothingIfTheOffsetIsResetWhileItReads(boolean ordered) throws IOException {
        fill(9);
        Map<OffsetKey, Long> target = Map.of(new OffsetKey(GROUP, TOPIC, 0), 7L);
        Topic topic = rig.store.metadata().topic(TOPIC);

        assertThat(popWhile(ordered, () -> rig.store.delivery().resetOffsets(topic, target, false)))
                .isEmpty();

        assertThat(pop(9, ordered, ReadFilter.ALL)).extracting(Lease::offset).containsExactly(7L, 8L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFirstPopOfAQueueDoesNotUndoAReset(boolean queueIsNew) throws Exception {
        fill(9);
        if (queueIsNew) {
            assertThat(pop(9)).hasSize(9);
            rig.store.metadata().putTopic(TopicConfig.of(TOPIC, 2));
            for (int i = 0; i < 9; i++) {
                rig.send(TOPIC, 1);
            }
            rig.run(StoreTask.DISPATCH);
        }
        Map<OffsetKey, Long> target = Map.of(new OffsetKey(GROUP, TOPIC, queueIsNew ? 1 : 0), 7L);

        Future<List<Lease>> racing = startBeforeNextWrite(() -> pop(9));
        rig.await(rig.store.delivery().resetOffsets(rig.store.metadata().topic(TOPIC), target, false));

        List<Lease> popped = new ArrayList<>(racing.get());
        popped.addAll(pop(9));
        assertThat(popped).extracting(Lease::offset).containsExactly(7L, 8L);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aPopOfATopicThatIsDeletedWhileItReadsLeavesNothingToTheNextTopic(boolean ordered, boolean matches)
            throws IOException {
        fill(2);
        AtomicBoolean first = new AtomicBoolean(true);
        Predicate<RecordView> deleting = record -> {
            if (first.getAndSet(false)) {
                runOnAnotherThread(this::deleteTopic);
            }
            return matches;
        };

        assertThat(pop(2, ordered, new ReadFilter(null, deleting, null))).isEmpty();

        assertThat(rig.store.offsets().committed(GROUP, TOPIC, 0)).isEmpty();
        rig.store.metadata().putTopic(TopicConfig.of(TOPIC, 1));
        rig.send(TOPIC, 0);
        assertThat(pop(2, ordered, ReadFilter.ALL)).hasSize(1);
    }

    private CompletableFuture<Void> deleteTopic() {
        try {
            rig.store.metadata().deleteTopic(TOPIC);
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Test
    void aGroupThatIsDeletedWhileItsLeasesAreExportedGetsNoRetries() throws Exception {
        fill(3);
        assertThat(pop(3)).hasSize(3);
        storeTimers(1, 60 * MINUTE); // creates the pending topic
        rig.run(StoreTask.FLUSH);
        rig.nowMillis += MINUTE;

        Future<Boolean> expiry = startBeforeNextWrite(() -> rig.store.step(StoreTask.FIRE_TIMERS));
        rig.store.metadata().deleteGroup(GROUP, true);
        expiry.get();
        rig.run(StoreTask.FIRE_TIMERS);

        assertThat(leases()).isZero();
        assertThat(rig.store.metadata().topic(Names.popRetryTopic(GROUP, TOPIC)))
                .isNull();
    }

    @Test
    void anAcknowledgementDuringTheFlushOfAnExpiryIsNeitherHeldUpNorLost() throws IOException {
        fill(2);
        List<Lease> first = pop(2).subList(0, 1);
        rig.faults.beforeNextFlush =
                () -> runOnAnotherThread(() -> rig.store.delivery().acknowledge(first, false));

        assertThat(retriesAfter(MINUTE)).containsExactly("message-1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"topic", "group", "first pop"})
    void anAcknowledgementDoesNotWaitForTheFlushOfSomethingNew(String what) throws IOException {
        fill(2);
        List<Lease> popped = pop(2);
        rig.faults.beforeNextFlush =
                () -> runOnAnotherThread(() -> rig.store.delivery().acknowledge(popped, false));

        switch (what) {
            case "topic" -> rig.store.metadata().putTopic(TopicConfig.of("other", 1));
            case "group" -> rig.store.metadata().putGroup(GroupConfig.of("other"));
            default ->
                rig.await(rig.store
                        .delivery()
                        .pop(new PopQuery("other", TOPIC, -1, 1, 1 << 20, MINUTE, true, false, "", ReadFilter.ALL)));
        }

        assertThat(retriesAfter(MINUTE)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anAcknowledgementDoesNotWaitForTheFlushOfANewRetryOrDeadLetterTopic(int maxRetries) throws IOException {
        fill(2);
        rig.store
                .metadata()
                .putGroup(GroupConfig.fromJson(GroupConfig.of(GROUP).toJson().fluentPut("retryMaxTimes", maxRetries)));
        String newTopic = maxRetries == 0 ? Names.deadLetterTopic(GROUP) : Names.popRetryTopic(GROUP, TOPIC);
        pop(1);
        rig.nowMillis += MINUTE / 2;
        List<Lease> later = pop(1);
        storeTimers(1, 60 * MINUTE); // creates the pending topic
        rig.run(StoreTask.FLUSH);
        // The first flush is that of the expired lease's record.
        rig.faults.beforeNextFlush = () -> rig.faults.beforeNextFlush = () -> {
            assertThat(rig.store.metadata().topic(newTopic)).isNull();
            runOnAnotherThread(() -> rig.store.delivery().acknowledge(later, false));
        };

        rig.nowMillis += MINUTE / 2;
        rig.run(StoreTask.FIRE_TIMERS);

        assertThat(rig.store.metadata().topic(newTopic)).isNotNull();
        assertThat(leases()).isZero();
    }

    private void storeTimers(int count, long delayMillis) throws IOException {
        for (int i = 0; i < count; i++) {
            MessageDraft timer = TestStore.draft("timer");
            PendingRecord.makePending(timer, TOPIC, 0, rig.nowMillis + delayMillis);
            rig.await(rig.store
                    .delivery()
                    .storeDeduplicated(new DeduplicatedSend(
                            rig.store.metadata().topic(TOPIC), 0, PendingRecord.TIMERS, List.of(timer))));
        }
    }

    @Test
    void aTimerDoesNotWaitForABacklogOfExpiredLeases() throws IOException {
        fill(1500);
        assertThat(pop(1500)).hasSize(1500);
        storeTimers(1, 2 * MINUTE);

        rig.nowMillis += MINUTE;
        rig.store.step(StoreTask.FIRE_TIMERS);
        rig.nowMillis += MINUTE;
        rig.store.step(StoreTask.FIRE_TIMERS);

        assertThat(rig.store.monitor().pendingCount(PendingRecord.TIMERS)).isZero();
        assertThat(leases()).isGreaterThan(500);
    }

    @Test
    void anExpiredLeaseDoesNotWaitForABacklogOfTimers() throws IOException {
        fill(1);
        assertThat(pop(1)).hasSize(1);
        storeTimers(1000, 1);

        rig.nowMillis += MINUTE;
        rig.store.step(StoreTask.FIRE_TIMERS);

        assertThat(leases()).isZero();
        assertThat(rig.store.monitor().pendingCount(PendingRecord.TIMERS)).isGreaterThan(500);
    }
}
