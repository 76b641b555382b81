package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.KeelException;
import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.client.StartPosition;
import io.keelmq.common.internal.net.Address;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Runs one benchmark workload on its topic, from connecting until every acknowledged message is readable. */
final class WorkloadRun {
    private static final long RECHECK_NANOS = Duration.ofMillis(2).toNanos();
    private static final int FILL_REQUEST_BYTES = 256 << 10;

    private final WorkloadPlan plan;
    private final BenchmarkTopic topic;
    private final List<QueueId> queues;
    private final QueueClient offsets;
    private final long runId;
    private final ProgressLine progress;
    private final StopSignal stop;
    private final Consumer<String> notes;
    private final ErrorCounter errors = new ErrorCounter();
    private final LoadDriver driver;

    WorkloadRun(
            WorkloadPlan plan,
            BenchmarkTopic topic,
            QueueClient offsets,
            long runId,
            ProgressLine progress,
            StopSignal stop,
            Consumer<String> notes) {
        this.plan = plan;
        this.topic = topic;
        this.offsets = offsets;
        this.runId = runId;
        this.progress = progress;
        this.stop = stop;
        this.notes = notes;
        queues = topic.queues();
        driver = new LoadDriver(progress, stop, errors);
    }

    WorkloadReport execute() throws IOException {
        return plan.workload() == Workload.PULL ? pull() : send();
    }

    /** Adds the consumer groups that it creates to {@code groups}. */
    WorkloadReport execute(ClientLibrary library, List<String> groups) throws IOException {
        notes.accept("through " + library.title() + ", with its default settings");
        LibraryLoad load = new LibraryLoad(library, plan, topic.name(), progress, stop, errors);
        if (plan.workload() == Workload.PRODUCE) {
            long before = LongStream.of(endOffsets()).sum();
            Measurement measurement = load.produce();
            long stored = LongStream.of(endOffsets()).sum() - before;
            if (stored < load.done()) {
                notes.accept("this broker's queues have grown by only " + Units.count(stored, "message") + " so far");
            }
            return new WorkloadReport(plan, topic, measurement, errors, load.done(), OptionalDouble.empty());
        }
        LibraryLoad filling = new LibraryLoad(library, plan, topic.name(), progress, stop, errors);
        if (topic.isNew()) { // uses the library, because prepared frames support neither a user nor TLS
            filling.fill();
        }
        long stored = filling.done();
        long messages = stored > 0
                ? stored
                : LongStream.of(endOffsets()).sum()
                        - LongStream.of(startOffsets()).sum();
        if (messages == 0) {
            throw new ToolException("topic " + topic.name() + " has no messages to consume");
        }
        return new WorkloadReport(plan, topic, load.consume(messages, groups), errors, stored, OptionalDouble.empty());
    }

    private WorkloadReport send() throws IOException {
        long[] endsBefore = endOffsets();
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            SendLoad sends = sends(selectorLoop, plan.pattern());
            Load load = plan.workload().isEndToEnd()
                    ? new TailLoad(selectorLoop, topic.name(), endsBefore, sends, plan.pattern(), runId, errors)
                    : sends;
            Measurement measurement = measure(selectorLoop, load);
            OptionalDouble readableAfter =
                    plan.pattern().delay().time().isZero() ? awaitReadable(sends, endsBefore) : OptionalDouble.empty();
            if (plan.boundByBytes() && sends.fractionDone() >= 1) {
                notes.accept("it ended at the limit on bytes written; --max-bytes raises that");
            }
            if (sends.neverSent() > sends.acknowledged() / 100) {
                notes.accept("the rate was not kept: " + Units.count(sends.neverSent(), "overdue message")
                        + " had not left at the end, so the true latency is higher");
            }
            return new WorkloadReport(plan, topic, measurement, errors, sends.acknowledged(), readableAfter);
        }
    }

    private WorkloadReport pull() throws IOException {
        long stored = topic.isNew() ? fill() : 0;
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            var load = new ReplayLoad(
                    selectorLoop, topic.name(), startOffsets(), endOffsets(), plan.pattern(), plan.once(), errors);
            return new WorkloadReport(plan, topic, measure(selectorLoop, load), errors, stored, OptionalDouble.empty());
        }
    }

    /** Stores exactly the planned number of messages for {@code pull}, with a batch size that divides that number. */
    private long fill() throws IOException {
        int bodyBytes = plan.pattern().bodyBytes();
        int batch = Math.max(1, Math.min(Workload.BATCH.batch, FILL_REQUEST_BYTES / bodyBytes));
        while (plan.maxMessages() % batch != 0) {
            batch--;
        }
        long[] endsBefore = endOffsets();
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            SendLoad sends = sends(
                    selectorLoop,
                    new RequestPattern(
                            bodyBytes, batch, 1, 16, 0, plan.pattern().header()));
            driver.run("pull, storing", selectorLoop, sends, Duration.ZERO, LoadDriver.NO_TIME_LIMIT);
            awaitReadable(sends, endsBefore);
            if (errors.count() > 0) {
                throw new ToolException("the messages to pull were not stored: "
                        + errors.first().orElseThrow());
            }
            return sends.acknowledged();
        }
    }

    private SendLoad sends(SelectorLoop selectorLoop, RequestPattern pattern) throws IOException {
        var frames = new SendFrames(topic.name(), queues.size(), pattern, runId);
        return new SendLoad(selectorLoop, frames, pattern, queues.size(), plan.maxMessages(), errors);
    }

    private Measurement measure(SelectorLoop selectorLoop, Load load) {
        Measurement measurement =
                driver.run(plan.workload().toString(), selectorLoop, load, plan.warmUp(), plan.duration());
        if (stop.isRaised()) {
            notes.accept("it was interrupted, so the figures may be those of the warm-up");
        }
        return measurement;
    }

    /**
     * Returns the seconds from the last acknowledgement until its queue held all its messages, so that a broker cannot
     * look fast by letting its dispatcher fall behind. The other queues are checked afterwards, and count only if they
     * were still behind.
     */
    private OptionalDouble awaitReadable(SendLoad sends, long[] endsBefore) {
        if (sends.acknowledged() == 0) {
            return OptionalDouble.empty();
        }
        try {
            List<QueueId> last = List.of(queues.get(sends.lastAcknowledgedQueue()));
            awaitQueues(last, sends, endsBefore);
            long readableNanos = System.nanoTime();
            if (awaitQueues(queues, sends, endsBefore)) {
                readableNanos = System.nanoTime();
            }
            return OptionalDouble.of((readableNanos - sends.lastAcknowledgedNanos()) / 1e9);
        } catch (IOException | KeelException e) {
            errors.add(1, String.valueOf(e.getMessage()));
            return OptionalDouble.empty();
        }
    }

    /** Returns whether any queue was behind. It times out only when the queues stop growing. */
    private boolean awaitQueues(List<QueueId> awaited, SendLoad sends, long[] endsBefore) throws IOException {
        long missingBefore = Long.MAX_VALUE;
        long lastProgressNanos = System.nanoTime();
        while (true) {
            long missing = missingIn(awaited, sends, endsBefore);
            if (missing == 0) {
                return missingBefore != Long.MAX_VALUE;
            }
            if (missing < missingBefore) {
                lastProgressNanos = System.nanoTime();
            }
            missingBefore = missing;
            if (stop.isRaised() || System.nanoTime() - lastProgressNanos > LoadDriver.STALL_TIMEOUT.toNanos()) {
                throw new IOException("acknowledged but not readable: " + Units.count(missing, "message"));
            }
            progress.update(() -> plan.workload() + ": waiting for the broker to make the last messages readable");
            LockSupport.parkNanos(RECHECK_NANOS);
        }
    }

    private long missingIn(List<QueueId> awaited, SendLoad sends, long[] endsBefore) {
        long[] ends = offsetsAt(awaited, StartPosition.latest());
        long missing = 0;
        for (int i = 0; i < awaited.size(); i++) {
            int id = awaited.get(i).index();
            missing += Math.max(0, endsBefore[id] + sends.acknowledged(id) - ends[i]);
        }
        return missing;
    }

    private long[] offsetsAt(List<QueueId> which, StartPosition position) {
        return offsets.offsetsAt(which, position).values().stream()
                .mapToLong(Long::longValue)
                .toArray();
    }

    private long[] startOffsets() {
        return offsetsAt(queues, StartPosition.earliest());
    }

    private long[] endOffsets() {
        return offsetsAt(queues, StartPosition.latest());
    }
}
