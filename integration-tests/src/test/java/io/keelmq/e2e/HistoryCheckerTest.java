package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests that the {@link HistoryChecker} detects each kind of violation. */
class HistoryCheckerTest {
    private static final HistoryChecker.Located FIRST = new HistoryChecker.Located("a-0", 0, 0);
    private static final HistoryChecker.Located SECOND = new HistoryChecker.Located("a-1", 0, 1);

    private static List<String> violationsAfter(Consumer<HistoryChecker> tampering) {
        HistoryChecker history = new HistoryChecker();
        Stream.of(history.acknowledged, history.consumed, history.consumedByRocketMq, history.stored)
                .forEach(seen -> seen.addAll(List.of(FIRST, SECOND)));
        history.expectedDeliveries.putAll(Map.of(
                "timer",
                HistoryChecker.Deliveries.ONCE,
                "unanswered",
                HistoryChecker.Deliveries.AT_MOST_ONCE,
                "rolled back",
                HistoryChecker.Deliveries.NEVER));
        history.released.add("timer");
        history.logDigests.putAll(Map.of("n1", "same", "n2", "same"));
        tampering.accept(history);
        return history.violations();
    }

    private static void assertFound(String start, Consumer<HistoryChecker> tampering) {
        assertThat(violationsAfter(tampering)).singleElement().asString().startsWith(start);
    }

    @Test
    void aValidHistoryMayHaveRedeliveries() {
        assertThat(violationsAfter(history -> history.consumed.add(FIRST))).isEmpty();
    }

    @Test
    void eachFaultIsFound() {
        assertFound("lost", history -> history.stored.remove(SECOND));
        assertFound("never consumed", history -> history.consumed.remove(SECOND));
        assertFound("never consumed", history -> history.consumedByRocketMq.remove(SECOND));
        assertFound("two messages", history -> history.stored.add(new HistoryChecker.Located("b-0", 0, 1)));
        assertFound("reordered", history -> history.acknowledged.add(history.acknowledged.remove()));
        assertFound("consumed out of turn", history -> history.consumed.add(history.consumed.remove()));
        assertFound("timer was delivered 2", history -> history.released.add("timer"));
        assertFound("timer was delivered 0", history -> history.released.clear());
        assertFound(
                "unanswered was delivered 2", history -> history.released.addAll(List.of("unanswered", "unanswered")));
        assertFound("rolled back was delivered 1", history -> history.released.add("rolled back"));
        assertFound("lost: work", history -> history.leases.sent.add("work"));
        assertFound("the CommitLogs differ", history -> history.logDigests.put("n3", "other"));
    }
}
