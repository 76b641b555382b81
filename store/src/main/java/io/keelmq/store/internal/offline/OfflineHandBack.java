package io.keelmq.store.internal.offline;

import static java.util.Objects.requireNonNull;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.delivery.HandBack;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import io.keelmq.store.internal.rocketmq.RocketMqProgressWriter;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Prepares the store of a stopped broker for RocketMQ, or lists what prevents that. It can be run again at any time.
 */
public record OfflineHandBack(OfflineStore store, Time time, ProgressListener progress) {
    public sealed interface Outcome {}

    /** The store was not handed back. Every pending message is still in KeelMQ's form. */
    public record Refused(List<String> obstacles) implements Outcome {}

    /**
     * RocketMQ can open the store.
     *
     * @param rocketMqSettings the lines that RocketMQ's {@code broker.conf} needs
     * @param ignoredByRocketMq what the store has that RocketMQ ignores
     */
    public record Done(HandBack.Counts pending, List<String> rocketMqSettings, List<String> ignoredByRocketMq)
            implements Outcome {}

    private static final int MAX_NAMED = 10;

    public Outcome run() throws IOException {
        MessageStore.refuseReplica(store.disk, store.paths);
        FileSizes sizes;
        try (StoreFiles files = store.files()) {
            // Importing from RocketMQ needs the broker's settings, such as its delay levels.
            if (files.checkpoint() == null || rocketMqRanLast()) {
                return new Refused(
                        List.of(
                                "KeelMQ has not imported this store, or has lost its checkpoint; start and stop KeelMQ on it first"));
            }
            sizes = files.sizes();
        }
        store.lockToWrite();
        try (MessageStore recovered = store.recover(sizes, Host.NONE, time, progress)) {
            while (recovered.step(StoreTask.REPAIR)) {}
        }
        VerifyReport report = Verifier.verify(store, progress);
        List<String> obstacles = new ArrayList<>(damage(report));
        Checkpoint checkpoint;
        Host host;
        try (StoreFiles files = store.files()) {
            checkpoint = requireNonNull(files.checkpoint());
            host = brokerAddress(files, checkpoint);
            obstacles.addAll(sharedFolders(files, checkpoint));
            obstacles.addAll(extendedNames(report.extensions, checkpoint));
        }
        if (!obstacles.isEmpty()) {
            return new Refused(obstacles);
        }
        try (MessageStore open = store.recover(sizes, host, time, progress)) {
            obstacles = open.handBack().obstacles();
            if (!obstacles.isEmpty()) {
                return new Refused(obstacles);
            }
            HandBack.Counts pending = open.handBack().run();
            skipRemovedMessages(open);
            writeRequestModes(checkpoint);
            return new Done(pending, settingsFor(sizes, open), withoutEffect(open, report.extensions));
        }
    }

    private boolean rocketMqRanLast() throws IOException {
        return new ConfigFiles(store.disk, store.paths, time)
                        .find(ConfigKind.TOPICS)
                        .origin()
                == ConfigFiles.Origin.EXTERNAL;
    }

    private static List<String> damage(VerifyReport report) {
        return report.problems().stream()
                .map(problem -> problem.file() + ": " + problem.what() + "; store.sh verify gives the remedy")
                .toList();
    }

    /** RocketMQ would use such a name as a folder name, also when it replays the records of a deleted topic. */
    private static List<String> extendedNames(ExtensionUse extensions, Checkpoint checkpoint) {
        Set<String> topics = new TreeSet<>(extensions.topicsWithExtendedNames());
        for (StateChange change : checkpoint.state()) {
            if (change instanceof StateChange.PutTopic put
                    && Names.topicProblem(put.topic().name()).isPresent()) {
                topics.add(put.topic().name());
            }
        }
        return topics.isEmpty()
                ? List.of()
                : List.of("RocketMQ does not allow the names of the topics " + firstFew(List.copyOf(topics))
                        + "; delete them, and wait until the log files with their messages have expired");
    }

    private static List<String> sharedFolders(StoreFiles files, Checkpoint checkpoint) {
        return checkpoint.queues().stream()
                .map(QueueState::topic)
                .distinct()
                .filter(topic -> files.queueStorage().hasCaseConflict(topic))
                .map(topic -> "RocketMQ would keep the topic " + topic
                        + " in the files of another, as this file system ignores case; delete it")
                .toList();
    }

    /**
     * Finds the broker's address in a stored record. RocketMQ copies it to the delivered message, where it is part of
     * the offset message id.
     */
    private static Host brokerAddress(StoreFiles files, Checkpoint checkpoint) throws IOException {
        List<QueueState> newestFirst = checkpoint.queues().stream()
                .filter(queue -> queue.minOffset() < queue.next())
                .sorted(Comparator.comparingLong(QueueState::lastPosition).reversed())
                .toList();
        try (LogReader reader = new LogReader(files.log(), new WriterRanges(checkpoint.writerRanges()))) {
            for (QueueState queue : newestFirst) {
                if (reader.read(
                                queue.lastPosition(),
                                checkpoint.dispatchPosition().position())
                        && !reader.record().storeHost().offsetIdPrefix().equals(Host.NONE.offsetIdPrefix())) {
                    return reader.record().storeHost();
                }
            }
        }
        return Host.NONE;
    }

    /**
     * Moves groups past messages that were purged or passed their topic's retention, which RocketMQ would still
     * deliver.
     */
    private static void skipRemovedMessages(MessageStore open) {
        open.offsets().all().forEach((key, offset) -> {
            long minOffset = open.reader().minOffset(key.topic(), key.queueId());
            if (offset < minOffset && !Names.isInternalTopic(key.topic())) {
                open.offsets().commit(key.group(), key.topic(), key.queueId(), minOffset);
            }
        });
    }

    private void writeRequestModes(Checkpoint checkpoint) throws IOException {
        new RocketMqProgressWriter(store.disk, store.paths)
                .writeRequestModes(checkpoint.state().stream()
                        .filter(StateChange.PutRequestMode.class::isInstance)
                        .map(change -> ((StateChange.PutRequestMode) change).mode())
                        .toList());
    }

    private static List<String> settingsFor(FileSizes sizes, MessageStore open) {
        List<String> lines = new ArrayList<>(List.of(
                "mappedFileSizeCommitLog=" + sizes.logFileBytes(),
                "mappedFileSizeConsumeQueue=" + (long) sizes.queueFileEntries() * EntryFile.ENTRY_BYTES,
                "maxHashSlotNum=" + sizes.indexSlots(),
                "maxIndexNum=" + sizes.indexEntries()));
        new TreeMap<>(open.settings().all())
                .values().stream()
                        // The only live setting that RocketMQ lacks.
                        .filter(setting -> !setting.key().equals("maxLogBytes"))
                        .forEach(setting -> lines.add(setting.key() + "=" + setting.value()));
        return lines;
    }

    private static List<String> withoutEffect(MessageStore open, ExtensionUse extensions) {
        List<String> found = new ArrayList<>();
        for (String attribute : List.of(
                TopicConfig.FLUSH_ATTRIBUTE,
                TopicConfig.RETENTION_ATTRIBUTE,
                TopicConfig.DEDUP_ATTRIBUTE,
                TopicConfig.TTL_ATTRIBUTE)) {
            List<String> topics = open.metadata().topics().stream()
                    .filter(topic -> topic.attributes().containsKey(attribute) && !Names.isInternalTopic(topic.name()))
                    .map(TopicConfig::name)
                    .toList();
            if (!topics.isEmpty()) {
                found.add(attribute + " of " + firstFew(topics));
            }
        }
        List<String> groups = open.metadata().groups().stream()
                .map(GroupConfig::name)
                .filter(group -> Names.groupProblem(group).isPresent())
                .toList();
        if (!groups.isEmpty()) {
            found.add("the groups " + firstFew(groups) + ", whose names RocketMQ 5 does not allow");
        }
        if (extensions.binaryMessages() > 0) {
            found.add("the binary keys, binary headers and null bodies of " + extensions.binaryMessages()
                    + " message(s), which consumers get as text properties and empty bodies");
        }
        return found;
    }

    private static String firstFew(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(MAX_NAMED, names.size())))
                + (names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "");
    }
}
