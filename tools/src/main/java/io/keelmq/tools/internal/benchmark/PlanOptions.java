package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Defines the benchmark options that override a workload's defaults, and builds the workload's plan from them. */
final class PlanOptions {
    private static final long DEFAULT_MAX_BYTES = 4L << 30;
    private static final long DEFAULT_PULL_MESSAGES = 500_000;
    private static final Duration DEFAULT_WARM_UP = Duration.ofSeconds(5);
    /** A client library has far more code for the JIT compiler to warm up. */
    private static final Duration LIBRARY_WARM_UP = Duration.ofSeconds(20);

    private static final Duration DEFAULT_DURATION = Duration.ofSeconds(10);
    private static final Duration DEFAULT_DELAY = Duration.ofSeconds(2);
    private static final int MAX_IN_FLIGHT_IN_ALL = 1 << 20;

    @Option(names = "--size", paramLabel = "BYTES", description = "The size of a message body, such as 128 or 4KiB.")
    @Nullable
    String size;

    @Option(names = "--batch", paramLabel = "N", description = "Messages in a send; for pull and pop, in a response.")
    @Nullable
    Integer batch;

    @Option(names = "--connections", paramLabel = "N", description = "Up to 5,000.")
    @Nullable
    Integer connections;

    @Option(
            names = "--in-flight",
            paramLabel = "N",
            description = "Requests in flight per connection. Default: the workload's total, divided evenly.")
    @Nullable
    Integer inFlight;

    @Option(names = "--queues", paramLabel = "N", description = "The queue count of the topic that is created.")
    @Nullable
    Integer queues;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Send this many messages a second, and measure latency from when each was due.")
    @Nullable
    Integer rate;

    @Option(
            names = "--messages",
            paramLabel = "N",
            description =
                    "Send this many, with no warm-up, time or byte limit unless one is given. For pull and pop: store this many first (default 500,000).")
    @Nullable
    Long messages;

    @Option(
            names = "--warmup",
            paramLabel = "TIME",
            description =
                    "The warm-up before measuring; it ends early at a third of the messages. Default: 5s; 20s for produce and consume.")
    @Nullable
    String warmUp;

    @Option(names = "--duration", paramLabel = "TIME", description = "The length of the measurement. Default: 10s.")
    @Nullable
    String duration;

    @Option(
            names = "--max-bytes",
            paramLabel = "BYTES",
            description = "End a workload once it has used about this much disk. Default: 4GiB.")
    @Nullable
    String maxBytes;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "If it exists it is used as it is and never deleted, and pull and pop read what it holds.")
    @Nullable
    String topic;

    @Option(names = "--keep-topic", description = "Do not delete the topic that is created.")
    boolean keepTopic;

    @Option(
            names = "--once",
            description =
                    "For pull and pop: read from the start to the end once, with no warm-up or time limit unless one is given.")
    boolean once;

    @Option(
            names = "--header",
            paramLabel = "json|binary",
            description = "The encoding of request headers. Default: json.")
    HeaderEncoding header = HeaderEncoding.JSON;

    @Option(names = "--shuffle-header", description = "Give connections different orders of header fields.")
    boolean shuffleHeader;

    @Option(
            names = "--delay",
            paramLabel = "TIME",
            description = "Send timer messages, each due so long after it is sent. For timer, 2s.")
    @Nullable
    String delay;

    @Option(
            names = "--all-due-in",
            paramLabel = "TIME",
            description = "Send timer messages that are all due at once, so long after the start.")
    @Nullable
    String allDueIn;

    WorkloadPlan planFor(Workload workload) {
        UsageException.check(Optional.ofNullable(topic).flatMap(Names::topicProblem));
        RequestPattern pattern = shapeFor(workload);
        if (workload.usesLibrary()
                && Stream.of(batch, connections, rate, delay, allDueIn).anyMatch(Objects::nonNull)) {
            throw new UsageException(
                    workload + " leaves --batch, --connections, --rate and delays to the client library");
        }
        if (workload.storesTwice() && Stream.of(batch, rate, delay, allDueIn).anyMatch(Objects::nonNull)) {
            throw new UsageException(workload + " takes no --batch, --rate, --delay or --all-due-in");
        }
        boolean isPull = workload.reads();
        boolean endsByItself = isPull ? once : messages != null;
        long byCount = messages != null
                ? UsageException.checkRange("--messages", messages, 1, Long.MAX_VALUE)
                : isPull ? DEFAULT_PULL_MESSAGES : Long.MAX_VALUE;
        long bytes = maxBytes != null
                ? Units.parseBytes("--max-bytes", maxBytes)
                : messages != null ? Long.MAX_VALUE : DEFAULT_MAX_BYTES;
        int sendBatch = isPull ? 1 : pattern.batch();
        long messageBytes = pattern.storedBytes() * (workload.storesTwice() ? 2 : 1);
        UsageException.checkRange("--max-bytes", bytes, messageBytes * sendBatch, Long.MAX_VALUE);
        long byBytes = bytes / messageBytes / sendBatch * sendBatch;
        return new WorkloadPlan(
                workload,
                pattern,
                count("--queues", queues, workload.queues, 1 << 17),
                topic,
                keepTopic,
                Math.min(byCount, byBytes),
                byBytes < byCount,
                once,
                time(
                        "--warmup",
                        warmUp,
                        endsByItself ? Duration.ZERO : workload.usesLibrary() ? LIBRARY_WARM_UP : DEFAULT_WARM_UP),
                measuredTime(endsByItself ? LoadDriver.NO_TIME_LIMIT : DEFAULT_DURATION));
    }

    private RequestPattern shapeFor(Workload workload) {
        long bodyBytes = size == null ? workload.bodyBytes : Units.parseBytes("--size", size);
        UsageException.checkRange(
                "--size", bodyBytes, workload.isEndToEnd() ? SendFrames.STAMP_BYTES : 1, SelectorLoop.MAX_BODY_BYTES);
        int batchSize =
                count("--batch", batch, workload.batch, workload == Workload.POP ? PopLoad.MAX_MESSAGES : 10_000);
        if (!workload.fetches()
                && batchSize > 1
                && batchSize * (bodyBytes + SendFrames.ENTRY_OVERHEAD_BYTES) > SelectorLoop.MAX_BODY_BYTES) {
            throw new UsageException("a batch of " + batchSize + " x " + Units.bytes(bodyBytes) + " is over the "
                    + Units.bytes(SelectorLoop.MAX_BODY_BYTES) + " of one request; lower --batch or --size");
        }
        int connectionCount = count("--connections", connections, workload.connections, 5_000);
        int share = Math.max(1, workload.connections * workload.inFlight / connectionCount);
        return new RequestPattern(
                (int) bodyBytes,
                batchSize,
                connectionCount,
                count("--in-flight", inFlight, share, MAX_IN_FLIGHT_IN_ALL / connectionCount),
                workload.fetches() ? 0 : count("--rate", rate, workload.rate, 100_000_000),
                new HeaderStyle(header, shuffleHeader),
                delayFor(workload, batchSize));
    }

    private TimerDelay delayFor(Workload workload, int batchSize) {
        if (allDueIn != null && (delay != null || workload.isEndToEnd())) {
            throw new UsageException("--all-due-in goes with neither --delay nor tail or timer");
        }
        TimerDelay chosen = allDueIn != null
                ? new TimerDelay(Units.parseDuration("--all-due-in", allDueIn), true)
                : new TimerDelay(
                        time("--delay", delay, workload == Workload.TIMER ? DEFAULT_DELAY : Duration.ZERO), false);
        if (!chosen.time().isZero() && (batchSize > 1 || workload.fetches())) {
            throw new UsageException(
                    "timer messages are sent one at a time, so not in a batch and not for pull or pop");
        }
        if (workload.isEndToEnd() && chosen.time().compareTo(LoadDriver.STALL_TIMEOUT) >= 0) {
            throw new UsageException(workload + " waits for its messages, so --delay must be under a minute");
        }
        return chosen;
    }

    private Duration measuredTime(Duration fallback) {
        Duration time = time("--duration", duration, fallback);
        if (time.isZero()) {
            throw new UsageException("--duration must be more than 0");
        }
        return time;
    }

    private static int count(String option, @Nullable Integer given, int fallback, int max) {
        return given == null ? fallback : (int) UsageException.checkRange(option, given, 1, max);
    }

    private static Duration time(String option, @Nullable String given, Duration fallback) {
        return given == null ? fallback : Units.parseDuration(option, given);
    }
}
