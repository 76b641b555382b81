package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.common.internal.net.Address;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Runs one benchmark workload on its topic, from connecting until every acknowledged message is readable. */
final class WorkloadRun {
    private static final int FILL_REQUEST_BYTES = 256 << 10;

    private final WorkloadPlan plan;
    private final BenchmarkTopic topic;
    private final List<QueueId> queues;
    private final QueueWatcher watcher;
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
        this.runId = runId;
        this.progress = progress;
        this.stop = stop;
        this.notes = notes;
        queues = topic.queues();
        watcher = new QueueWatcher(plan.workload(), queues, offsets, progress, stop, errors);
        driver = new LoadDriver(progress, stop, errors);
    }

    /** Adds the consumer groups that it creates to {@code groups}. */
    WorkloadReport execute(List<String> groups) throws IOException {
        return switch (plan.workload()) {
            case PULL -> pull();
            case POP -> pop(groups);
            case TRANSACTION -> commit();
            case DELAYED -> deliverTimers();
            default -> send();
        };
    }

    /** Adds the consumer groups that it creates to {@code groups}. */
    WorkloadReport execute(ClientLibrary library, List<String> groups) throws IOException {
        notes.accept("through " + library.title() + ", with its default settings");
        LibraryLoad load = new LibraryLoad(library, plan, topic.name(), progress, stop, errors);
        if (plan.workload() == Workload.PRODUCE) {
            long before = LongStream.of(watcher.endOffsets()).sum();
            Measurement measurement = load.produce();
            long stored = LongStream.of(watcher.endOffsets()).sum() - before;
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
                : LongStream.of(watcher.endOffsets()).sum()
                        - LongStream.of(watcher.startOffsets()).sum();
        if (messages == 0) {
            throw new ToolException("topic " + topic.name() + " has no messages to consume");
        }
        return new WorkloadReport(plan, topic, load.consume(messages, groups), errors, stored, OptionalDouble.empty());
    }

    private WorkloadReport send() throws IOException {
        long[] endsBefore = watcher.endOffsets();
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            SendLoad sends = sends(selectorLoop, plan.pattern());
            Load load = plan.workload().isEndToEnd()
                    ? new TailLoad(selectorLoop, topic.name(), endsBefore, sends, plan.pattern(), runId, errors)
                    : sends;
            Measurement measurement = measure(selectorLoop, load);
            OptionalDouble readableAfter = plan.pattern().delay().time().isZero()
                    ? watcher.awaitReadable(sends, endsBefore)
                    : OptionalDouble.empty();
            noteByteLimit(sends.fractionDone() >= 1);
            if (sends.neverSent() > sends.acknowledged() / 100) {
                notes.accept("the rate was not kept: " + Units.count(sends.neverSent(), "overdue message")
                        + " had not left at the end, so the true latency is higher");
            }
            return new WorkloadReport(plan, topic, measurement, errors, sends.acknowledged(), readableAfter);
        }
    }

    private WorkloadReport commit() throws IOException {
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            var load = new TransactionLoad(selectorLoop, topic.name(), watcher.endOffsets(), plan, runId, errors);
            Measurement measurement = measure(selectorLoop, load);
            noteByteLimit(load.fractionDone() >= 1);
            return new WorkloadReport(
                    plan, topic, measurement, errors, load.sends().acknowledged(), OptionalDouble.empty());
        }
    }

    private WorkloadReport deliverTimers() throws IOException {
        var rounds = new TimerRounds(plan, topic, runId, driver, watcher, stop, errors);
        Measurement measurement = rounds.measure();
        noteByteLimit(rounds.acknowledged() >= plan.maxMessages());
        noteInterruption();
        return new WorkloadReport(plan, topic, measurement, errors, rounds.acknowledged(), OptionalDouble.empty());
    }

    private WorkloadReport pop(List<String> groups) throws IOException {
        long stored = topic.isNew() ? fill() : 0;
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            var load =
                    new PopLoad(selectorLoop, topic, watcher.startOffsets(), watcher.endOffsets(), plan, runId, errors);
            Measurement measurement = measure(selectorLoop, load);
            groups.addAll(load.groups());
            return new WorkloadReport(plan, topic, measurement, errors, stored, OptionalDouble.empty());
        }
    }

    private WorkloadReport pull() throws IOException {
        long stored = topic.isNew() ? fill() : 0;
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            var load = new ReplayLoad(
                    selectorLoop,
                    topic.name(),
                    watcher.startOffsets(),
                    watcher.endOffsets(),
                    plan.pattern(),
                    plan.once(),
                    errors);
            return new WorkloadReport(plan, topic, measure(selectorLoop, load), errors, stored, OptionalDouble.empty());
        }
    }

    /** Stores exactly the planned number of messages to read, with a batch size that divides that number. */
    private long fill() throws IOException {
        int bodyBytes = plan.pattern().bodyBytes();
        int batch = Math.max(1, Math.min(Workload.BATCH.batch, FILL_REQUEST_BYTES / bodyBytes));
        while (plan.maxMessages() % batch != 0) {
            batch--;
        }
        long[] endsBefore = watcher.endOffsets();
        try (var selectorLoop = new SelectorLoop(Address.parse(topic.broker().address()))) {
            SendLoad sends = sends(
                    selectorLoop,
                    new RequestPattern(
                            bodyBytes, batch, 1, 16, 0, plan.pattern().header()));
            driver.run(plan.workload() + ", storing", selectorLoop, sends, Duration.ZERO, LoadDriver.NO_TIME_LIMIT);
            watcher.awaitReadable(sends, endsBefore);
            if (errors.count() > 0) {
                throw new ToolException("the messages to " + plan.workload() + " were not stored: "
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
        noteInterruption();
        return measurement;
    }

    private void noteInterruption() {
        if (stop.isRaised()) {
            notes.accept("it was interrupted, so the figures may be those of the warm-up");
        }
    }

    private void noteByteLimit(boolean sentAll) {
        if (plan.boundByBytes() && sentAll) {
            notes.accept("it ended at the limit on bytes written; --max-bytes raises that");
        }
    }
}
