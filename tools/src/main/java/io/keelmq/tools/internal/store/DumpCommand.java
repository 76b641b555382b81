package io.keelmq.tools.internal.store;

import static java.util.Objects.requireNonNull;

import io.keelmq.indexfile.internal.KeyBatch;
import io.keelmq.store.internal.offline.Dumper;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code store.sh dump}, which prints the records of the CommitLog or the entries of the derived indexes.
 */
@Command(
        name = "dump",
        abbreviateSynopsis = true,
        description = "Prints the log, queues or index, decoded, one record or entry a line.")
final class DumpCommand extends StoreCommand {
    enum Part {
        LOG,
        QUEUE,
        INDEX
    }

    @Parameters(paramLabel = "log|queue|index", description = "What to print.")
    @Nullable
    Part part;

    @Option(
            names = "--from",
            paramLabel = "N",
            description = "The first log position; for queue, the first queue offset.")
    long from;

    @Option(names = "--to", paramLabel = "N", description = "The position or offset before which to stop.")
    long to = Long.MAX_VALUE;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many records or entries.")
    long limit = Long.MAX_VALUE;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "Only this topic. For index it needs --key.")
    @Nullable
    String topic;

    @Option(
            names = {"-q", "--queue"},
            paramLabel = "ID",
            description = "Only this queue id (log, queue).")
    @Nullable
    Integer queueId;

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "Only entries with the hash of this key (index).")
    @Nullable
    String key;

    @Option(names = "--full", description = "Print whole bodies, and not only their start (log). JSON always does.")
    boolean full;

    @Override
    int run(StoreMain main, OfflineStore store, ProgressBar progress) throws IOException {
        checkOptions();
        Dumper dumper = new Dumper(store);
        DumpPrinter printer = new DumpPrinter(main, progress, limit, full);
        switch (requireNonNull(part)) {
            case LOG -> dumper.log(from, to, printer.forLog(this::picks), progress);
            case QUEUE -> {
                if (!dumper.queues(this::picks, from, to, printer::queueEntry) && (topic != null || queueId != null)) {
                    throw new ToolException("the store has no files of such a queue");
                }
            }
            case INDEX ->
                dumper.index(
                        from,
                        to,
                        printer.forIndex(topic == null || key == null ? null : KeyBatch.hashOfKey(topic, key)));
        }
        return ExitCode.OK;
    }

    private void checkOptions() {
        UsageException.checkRange("--from", from, 0, Long.MAX_VALUE);
        UsageException.checkRange("--to", to, from, Long.MAX_VALUE);
        UsageException.checkRange("--limit", limit, 1, Long.MAX_VALUE);
        if (part != Part.INDEX && key != null) {
            throw new UsageException("--key is for dump index");
        }
        if (part == Part.INDEX && ((topic == null) != (key == null) || queueId != null)) {
            throw new UsageException(
                    "the index holds only hashes of topic and key: give --topic with --key, and no --queue");
        }
    }

    private boolean picks(QueueKey queue) {
        return (topic == null || topic.equals(queue.topic())) && (queueId == null || queueId == queue.queueId());
    }
}
