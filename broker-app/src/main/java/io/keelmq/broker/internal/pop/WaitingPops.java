package io.keelmq.broker.internal.pop;

import io.keelmq.broker.internal.network.Allowance;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.broker.internal.network.ReservedReply;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs pops, and holds those that find nothing. A new message wakes only the one that has waited longest, and each that
 * finds something wakes the next. Any thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // timers and callbacks only lead back here
public final class WaitingPops {

    /** Pops that can stand in for each other. */
    private record Key(String group, String topic, int queueId, boolean ordered, ReadFilter selector) {}

    private static final class Line {
        final Key key;
        final Set<Poll> parked = new LinkedHashSet<>();
        int polls;
        int running;
        long signals;
        long wakeAtMillis;

        Line(Key key) {
            this.key = key;
        }

        List<String> topics() {
            return List.of(key.topic(), Names.popRetryTopic(key.group(), key.topic()));
        }
    }

    private static final class Poll {
        final Reply reply;
        final PopQuery query;
        final Line line;
        final int weight;
        boolean mayWait;

        @Nullable
        ScheduledFuture<?> timeout;

        Poll(Reply reply, PopQuery query, Line line, int weight) {
            this.weight = weight;
            this.reply = reply;
            this.query = query;
            this.line = line;
        }
    }

    private final DeliveryService delivery;
    private final String brokerName;
    private final Traffic traffic;
    private final Map<Key, Line> lines = new HashMap<>();

    /** Read without the lock, so that topics which nobody pops pay nothing. */
    private final Map<String, Set<Line>> byTopic = new ConcurrentHashMap<>();

    private final Allowance holds;

    public WaitingPops(DeliveryService delivery, String brokerName, Traffic traffic, Allowance holds) {
        this.holds = holds;
        this.traffic = traffic;
        this.delivery = delivery;
        this.brokerName = brokerName;
    }

    /** On the reply's event loop. */
    synchronized void serve(Reply reply, PopQuery query, long pollMillis, int weight) {
        holds.add(reply.connection(), weight);
        Key key = new Key(query.group(), query.topic(), query.queueId(), query.ordered(), query.selector());
        Line line = lines.computeIfAbsent(key, Line::new);
        line.topics()
                .forEach(topic ->
                        byTopic.computeIfAbsent(topic, name -> new HashSet<>()).add(line));
        line.polls++;
        Poll poll = new Poll(reply, query, line, weight);
        poll.mayWait = pollMillis > 0;
        if (poll.mayWait) {
            poll.timeout =
                    reply.connection().loop().schedule(() -> timeOut(poll), TimeUnit.MILLISECONDS.toNanos(pollMillis));
        }
        run(poll);
    }

    public void onVisible(String topic, int queueId) {
        if (byTopic.containsKey(topic)) {
            synchronized (this) {
                for (Line line : List.copyOf(byTopic.getOrDefault(topic, Set.of()))) {
                    if (line.key.queueId() < 0
                            || line.key.queueId() == queueId
                            || !line.key.topic().equals(topic)) {
                        signal(line);
                    }
                }
            }
        }
    }

    private synchronized void signal(Line line) {
        line.signals++;
        if (line.running == 0 && !line.parked.isEmpty()) {
            Poll first = line.parked.iterator().next();
            line.parked.remove(first);
            run(first);
        }
    }

    /** Nothing is leased to a consumer that has gone, or does not read its answers; nor does it hold up the others. */
    private void run(Poll poll) {
        long signals = takeTurn(poll.line);
        Connection connection = poll.reply.connection();
        connection.loop().execute(() -> {
            if (connection.isReady()) {
                attempt(poll, signals);
            } else {
                passTurn(poll.line);
                connection.whenReady(() -> attempt(poll, takeTurn(poll.line)));
            }
        });
    }

    private synchronized long takeTurn(Line line) {
        line.running++;
        return line.signals;
    }

    private synchronized void passTurn(Line line) {
        line.running--;
        signal(line);
    }

    private void attempt(Poll poll, long signals) {
        Connection connection = poll.reply.connection();
        if (connection.isOpen()) {
            ReservedReply reply = new ReservedReply(poll.reply);
            connection.await(
                    delivery.pop(poll.query, reply),
                    Weight.HEAVY,
                    popped -> {
                        try (reply) {
                            settle(poll, popped, reply, signals);
                        }
                    },
                    failure -> {
                        reply.close();
                        finish(poll, Reply.answerTo(failure), true);
                    },
                    popped -> {});
        } else {
            finish(poll, PopAnswers.nothing(), true);
        }
    }

    private void settle(Poll poll, PopResult popped, ReservedReply reply, long signalsBefore) {
        Frame answer = !popped.parts().isEmpty()
                ? PopAnswers.of(poll.query, popped, brokerName)
                : popped.outOfMemory() ? PopAnswers.outOfMemory() : PopAnswers.nothing();
        traffic.delivered(
                popped.parts().stream().mapToInt(part -> part.messages().size()).sum(), answer.body().length);
        synchronized (this) {
            Line line = poll.line;
            boolean mayBeMore = popped.remaining() > 0 || line.signals != signalsBefore;
            if (!popped.parts().isEmpty() || !poll.mayWait) {
                if (!popped.parts().isEmpty()) {
                    wakeOtherFilters(line, popped.popTimeMillis());
                }
                remove(poll, mayBeMore || poll.query.ordered() || popped.outOfMemory());
                reply.send(answer);
                return;
            }
            line.running--;
            if (mayBeMore) {
                run(poll);
            } else {
                line.parked.add(poll);
                wakeWhenFree(poll, popped);
            }
        }
    }

    /** Pops of the group with another filter may have stopped at a message that this line has just taken. */
    private void wakeOtherFilters(Line line, long nowMillis) {
        for (Line other : byTopic.getOrDefault(line.key.topic(), Set.of())) {
            if (other.wakeAtMillis > nowMillis
                    && other.key.group().equals(line.key.group())
                    && !other.key.selector().equals(line.key.selector())) {
                signal(other);
            }
        }
    }

    private void wakeWhenFree(Poll poll, PopResult popped) {
        Line line = poll.line;
        if (popped.blockedUntilMillis() != 0
                && (line.wakeAtMillis <= popped.popTimeMillis() || popped.blockedUntilMillis() < line.wakeAtMillis)) {
            long waitMillis =
                    Math.min(popped.blockedUntilMillis() - popped.popTimeMillis(), TimeUnit.MINUTES.toMillis(1));
            line.wakeAtMillis = popped.popTimeMillis() + waitMillis;
            poll.reply.connection().loop().schedule(() -> signal(line), TimeUnit.MILLISECONDS.toNanos(waitMillis + 1));
        }
    }

    private synchronized void timeOut(Poll poll) {
        poll.mayWait = false;
        if (poll.line.parked.remove(poll)) {
            poll.line.running++;
            finish(poll, PopAnswers.nothing(), false);
        }
    }

    /** On the event loop of a poll that is running. */
    private void finish(Poll poll, Frame answer, boolean wakeNext) {
        remove(poll, wakeNext);
        poll.reply.send(answer);
    }

    private synchronized void remove(Poll poll, boolean wakeNext) {
        Line line = poll.line;
        holds.add(poll.reply.connection(), -poll.weight);
        line.polls--;
        line.running--;
        if (poll.timeout != null) {
            poll.timeout.cancel(false);
        }
        if (line.polls == 0) {
            lines.remove(line.key);
            line.topics()
                    .forEach(topic -> byTopic.computeIfPresent(
                            topic, (name, rest) -> rest.remove(line) && rest.isEmpty() ? null : rest));
        } else if (wakeNext) {
            signal(line);
        }
    }
}
