package io.keelmq.store.internal.rocketmq;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Detects and refuses the kinds of RocketMQ store that KeelMQ cannot read, such as DLedger and RocksDB stores. */
public final class UnsupportedStores {
    private static final int MAX_NAMED = 20;

    private UnsupportedStores() {}

    /** Throws if the store is of such a kind. Changes nothing. */
    public static void refuse(Disk disk, StorePaths paths) throws IOException {
        for (String name : disk.list(paths.root())) {
            Path path = paths.root().resolve(name);
            if (name.startsWith("dledger-") && disk.isDirectory(path)) {
                throw refusal("DLedger", path);
            }
            if (name.startsWith("consumequeue") && isRocksDb(disk, path)) {
                throw refusal("RocksDB", path);
            }
            if (name.equals("batchconsumequeue") && !disk.list(path).isEmpty()) {
                throw refusal("batch queue (queue.type=BatchCQ)", path);
            }
        }
        refuseFeatures(disk, paths);
        refuseStaticTopics(disk, paths);
        for (String name : disk.list(paths.config())) {
            if (isRocksDb(disk, paths.config().resolve(name))) {
                throw refusal("RocksDB", paths.config().resolve(name));
            }
        }
    }

    /** RocketMQ 5.5 creates some of these folders whether or not the feature is on, so only data counts. */
    private static void refuseFeatures(Disk disk, StorePaths paths) throws IOException {
        Path shared = paths.root().resolve("rocksdbstore");
        if (holdsRocksDbData(disk, shared)) {
            throw refusal("RocksDB (timerRocksDBEnable, transRocksDBEnable or indexRocksDBEnable)", shared);
        }
        Path halfMessages = paths.queues().resolve("RMQ_SYS_ROCKSDB_TRANS_HALF_TOPIC");
        if (disk.exists(halfMessages)) {
            throw refusal("RocksDB (transRocksDBEnable)", halfMessages);
        }
        Path pop = paths.root().resolve("kvStore");
        if (holdsRocksDbData(disk, pop)) {
            throw refusal("RocksDB (popConsumerKVServiceEnable)", pop);
        }
        Path lightOffsets = paths.config().resolve("lmqConsumerOffset.json");
        if (disk.exists(lightOffsets)) {
            throw refusal("light message queue (enableLmq)", lightOffsets);
        }
        Path compacted = paths.root().resolve("compaction").resolve("compactionLog");
        if (!disk.list(compacted).isEmpty()) {
            throw refusal("compacted (cleanup.policy=COMPACTION)", compacted);
        }
    }

    /** The queues of a static topic map to other queues and offsets, so serving them as they are would misdeliver. */
    private static void refuseStaticTopics(Disk disk, StorePaths paths) throws IOException {
        Path mapping = paths.config().resolve("topicQueueMapping.json");
        if (RocketMqProgress.readJson(disk, mapping).get("topicQueueMappingInfoMap") instanceof Map<?, ?> topics
                && !topics.isEmpty()
                && new ConfigFiles(disk, paths, Time.SYSTEM)
                                .find(ConfigKind.TOPICS)
                                .origin()
                        == ConfigFiles.Origin.EXTERNAL) {
            List<String> names = topics.keySet().stream()
                    .map(String::valueOf)
                    .sorted()
                    .limit(MAX_NAMED)
                    .toList();
            throw new IOException(
                    ("this store of RocketMQ has %d static topic(s), which KeelMQ cannot serve: %s (see %s); nothing was changed. "
                                    + "Drain and delete them with RocketMQ first.")
                            .formatted(topics.size(), String.join(", ", names), mapping));
        }
    }

    private static boolean holdsRocksDbData(Disk disk, Path directory) throws IOException {
        for (String name : disk.list(directory)) {
            if (name.matches("[0-9]+\\.(sst|log)") && disk.size(directory.resolve(name)) > 0) {
                return true;
            }
        }
        return false;
    }

    /** A topic can be called CURRENT, but then it is a folder. */
    private static boolean isRocksDb(Disk disk, Path directory) {
        Path current = directory.resolve("CURRENT");
        return disk.exists(current) && !disk.isDirectory(current);
    }

    private static IOException refusal(String kind, Path evidence) {
        return new IOException(
                ("this is a %s store of RocketMQ (see %s), which KeelMQ cannot read; nothing was changed. "
                                + "Give KeelMQ another storePathRootDir, and drain this store with RocketMQ.")
                        .formatted(kind, evidence));
    }
}
