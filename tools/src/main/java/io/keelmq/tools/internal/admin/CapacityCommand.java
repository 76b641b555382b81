package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Implements {@code admin.sh capacity}, which estimates the disk space for a message size, rate and retention. */
@Command(
        name = "capacity",
        description = "Estimate the disk space that a load needs.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh capacity --size 1KiB --rate 100000 --retention 72h --replicas 3",
            "  admin.sh capacity --live --retention 7d"
        })
final class CapacityCommand extends AdminSubcommand implements Callable<Integer> {
    /** The size of a record's header with typical properties, plus its ConsumeQueue and IndexFile entries. */
    private static final int OVERHEAD_BYTES = 300;

    /** The size of one ConsumeQueue entry and three IndexFile entries. */
    private static final int INDEX_BYTES = 80;

    private static final double MARGIN = 1.3;

    @Option(names = "--size", paramLabel = "BYTES", description = "The size of an average body, such as 128 or 4KiB.")
    @Nullable
    String size;

    @Option(names = "--rate", paramLabel = "N", description = "Messages a second, averaged over a day.")
    @Nullable
    Double rate;

    @Option(
            names = "--live",
            description = "Take size and rate from the brokers' last day, instead of --size and --rate.")
    boolean live;

    @Option(
            names = "--retention",
            paramLabel = "TIME",
            description = "Such as 72h or 7d. Default: 72h; with --live, the brokers' own.")
    @Nullable
    String retention;

    @Option(names = "--replicas", paramLabel = "N", description = "How many copies there are. Default: 1.")
    int replicas = 1;

    @Mixin
    final JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException {
        UsageException.checkRange("--replicas", replicas, 1, 100);
        if (retention != null && retention.strip().matches("[0-9.]+")) {
            throw new UsageException("--retention needs a unit, as in 72h or 7d");
        }
        Duration kept = retention == null ? null : Units.parseDuration("--retention", retention);
        if (live ? size != null || rate != null : size == null || rate == null || !(rate > 0 && rate <= 1e9)) {
            throw new UsageException("give either --size and a --rate above 0, or --live");
        }
        JSONObject result = new JSONObject();
        double storedBytes = 0;
        if (size != null && rate != null) {
            double messages = rate
                    * (double)
                            Objects.requireNonNullElse(kept, Duration.ofDays(3)).toSeconds()
                    * replicas;
            long bodyBytes = Units.parseBytes("--size", size);
            result.put("bodyBytes", Math.round(messages * (double) bodyBytes));
            storedBytes = messages * (double) (bodyBytes + OVERHEAD_BYTES);
        } else {
            storedBytes = liveBytes(kept) * replicas;
        }
        result.fluentPut("storedBytes", Math.round(storedBytes))
                .fluentPut("neededBytes", Math.round(storedBytes * MARGIN))
                .fluentPut("neededBytesPerReplica", Math.round(storedBytes * MARGIN / replicas));
        print(result);
        return 0;
    }

    private double liveBytes(@Nullable Duration kept) throws IOException {
        double bytes = 0;
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            for (JSONObject status : operations.callAll("status", Map.of())) {
                long upMillis = status.getLongValue("time") - status.getLongValue("startTime");
                if (upMillis < TimeUnit.DAYS.toMillis(1)) {
                    admin.terminal()
                            .note("warning: " + status.get("broker") + " has run for only " + Times.span(upMillis)
                                    + ", which may not be a typical day");
                }
                JSONObject log = status.getJSONObject("log");
                double perSecond = log.getDoubleValue("bytesPerSecondToday")
                        + INDEX_BYTES * log.getDoubleValue("messagesPerSecondToday");
                bytes += perSecond
                        * (double) Objects.requireNonNullElse(
                                        kept, Duration.ofHours(status.getLongValue("retentionHours")))
                                .toSeconds();
            }
        }
        return bytes;
    }

    private void print(JSONObject result) {
        if (json.on) {
            admin.terminal().out().println(result);
            return;
        }
        Table table = new Table("WHAT", "SIZE", "DECIMAL");
        BiConsumer<String, String> add = (name, title) -> Optional.ofNullable(result.getLong(name))
                .ifPresent(bytes -> table.add(
                        title,
                        Units.bytes(bytes),
                        String.format(
                                Locale.ROOT,
                                bytes < 1e12 ? "%,.1f GB" : "%,.1f TB",
                                bytes / (bytes < 1e12 ? 1e9 : 1e12))));
        add.accept("bodyBytes", "Bodies: size x rate x retention x replicas");
        add.accept("storedBytes", "Stored, with headers, queues and index");
        add.accept("neededBytes", "Disk needed, with a margin of 30%");
        add.accept("neededBytesPerReplica", "Of that, for each replica");
        table.print(admin.terminal().out());
    }
}
