package io.keelmq.tools.internal.admin;

import io.keelmq.client.Admin;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.StartPosition;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Defines {@code --since} and {@code --until}, and prints the messages that were stored in that period. */
final class TimeRange {
    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Stored at or after: '2026-12-25 14:00', ISO 8601, epoch milliseconds or 15m (ago).")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Stored at or before.")
    @Nullable
    String until;

    private final Clock now = Clock.fixed(Instant.now(), ZoneId.systemDefault());

    boolean isGiven() {
        return since != null || until != null;
    }

    Instant from() {
        return since == null ? Instant.EPOCH : Times.parse("--since", since, now);
    }

    Optional<Instant> to() {
        Optional<Instant> to = Optional.ofNullable(until).map(text -> Times.parse("--until", text, now));
        if (to.filter(from()::isAfter).isPresent()) {
            throw new UsageException("--since is after --until");
        }
        return to;
    }

    Predicate<ReceivedMessage> test() {
        Instant from = from();
        Instant to = to().orElse(Instant.MAX);
        return message ->
                !message.storeTime().isBefore(from) && !message.storeTime().isAfter(to);
    }

    /** Prints the topic's current messages in this period, in store order, and returns how many it printed. */
    long print(
            AdminMain admin,
            String topic,
            PrintStream out,
            Function<ReceivedMessage, String> format,
            long count,
            DoubleConsumer progress)
            throws IOException {
        Optional<Instant> end = to();
        try (StopSignal stop = new StopSignal();
                Admin client = admin.admin()) {
            TopicCursors cursors = new TopicCursors(client, topic, null);
            cursors.openBetween(since == null ? StartPosition.earliest() : StartPosition.at(from()), end);
            long held = cursors.all().stream()
                    .mapToLong(cursor -> cursor.end - cursor.next)
                    .sum();
            double total = (double) Math.max(1, held);
            long[] seen = {0};
            Function<ReceivedMessage, String> counted = message -> {
                progress.accept((double) ++seen[0] / total);
                return format.apply(message);
            };
            // If the broker's clock has jumped, messages from other times can lie between the two offsets.
            MessagePrinter printer = new MessagePrinter(out, counted, test(), count, cursors, stop);
            new TopicReader(client.queueClient(), null, Subscription.ALL, cursors, printer, admin.terminal()::note)
                    .read(false);
            if (stop.isRaised()) {
                throw new ToolException("interrupted after " + Units.count(printer.printed(), "message"));
            }
            long inRange = held - printer.skipped();
            if (printer.printed() < Math.min(count, inRange) && !out.checkError()) {
                admin.terminal()
                        .note("warning: left out " + Units.count(inRange - printer.printed(), "message")
                                + " that expired, by time to live or meanwhile, or that are damaged");
            }
            return printer.printed();
        }
    }
}
