package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Manages what all ConsumeQueues of a store share: their folders, the file size, a memory budget for unwritten entries,
 * and a read cache.
 */
public final class QueueStorage {
    private static final long UNWRITTEN_BUDGET_BYTES = 24 << 20;
    private static final int CACHED_BLOCKS = 1024;
    private static final Pattern QUEUE_ID = Pattern.compile("0|[1-9][0-9]{0,8}");

    /** The fields are final, so a reader without a lock sees a complete entry or none. */
    private record Cached(Object owner, QueueBlock block) {}

    final Disk disk;
    final int fileEntries;
    private final Path root;
    private final Path sumsRoot;
    final TopicFolders folders;
    private final AtomicLong unwrittenBytes = new AtomicLong();
    private final @Nullable Cached[] cache = new Cached[CACHED_BLOCKS];

    public QueueStorage(Disk disk, Path root, Path sumsRoot, int fileEntries) {
        this.disk = disk;
        this.root = root;
        this.sumsRoot = sumsRoot;
        this.folders = new TopicFolders(disk, root);
        this.fileEntries = fileEntries;
    }

    public int fileEntries() {
        return fileEntries;
    }

    /** Returns how many threads should share a pass over all queues. */
    public int parallelism() {
        return disk.parallelism();
    }

    long fileBytes() {
        return (long) fileEntries * QueueBlock.ENTRY_BYTES;
    }

    public Path directoryOf(String topic, int queueId) {
        return root.resolve(folders.of(topic)).resolve(Integer.toString(queueId));
    }

    Path sumsDirectoryOf(String topic, int queueId) {
        return sumsRoot.resolve(folders.of(topic)).resolve(Integer.toString(queueId));
    }

    /** Whether the file system ignores case, and another spelling of the name has the folder that RocketMQ would use. */
    public boolean hasCaseConflict(String topic) {
        return folders.hasCaseConflict(topic);
    }

    /** Flushes the files of one queue, and adds the directories that must be flushed after them. */
    public interface QueueFlush {
        void flush(Set<Path> directories) throws IOException;
    }

    /** Makes what was written to these queues durable, with one flush of the file system if there are many. */
    public void flush(List<? extends QueueFlush> queues) throws IOException {
        if (!queues.isEmpty() && !(tryFlushAll(root, queues.size()) && tryFlushAll(sumsRoot, queues.size()))) {
            Set<Path> directories = new LinkedHashSet<>();
            for (QueueFlush queue : queues) {
                queue.flush(directories);
            }
            for (Path directory : directories) {
                DiskOperations.flushIfPresent(disk, directory);
            }
        }
    }

    /** Either folder may be on a file system of its own. */
    private boolean tryFlushAll(Path folder, int queues) throws IOException {
        return !disk.exists(folder) || disk.tryFlushFileSystem(folder, queues);
    }

    /** Durably deletes the folders of a topic. */
    public void deleteTopic(String topic) throws IOException {
        for (Path parent : List.of(root, sumsRoot)) {
            deleteDurably(parent.resolve(folders.of(topic)));
        }
        folders.release(topic);
    }

    private void deleteDurably(Path folder) throws IOException {
        if (disk.exists(folder)) {
            DiskOperations.deleteTree(disk, folder);
            disk.flushDirectory(DiskOperations.parentOf(folder));
        }
    }

    /** Deletes the folders of one queue. */
    public void deleteQueue(String topic, int queueId) throws IOException {
        DiskOperations.deleteTree(disk, directoryOf(topic, queueId));
        DiskOperations.deleteTree(disk, sumsDirectoryOf(topic, queueId));
    }

    /** Deletes the folders of all queues except the given ones, which map each topic to its queue ids. */
    public void deleteAllBut(Map<String, Set<Integer>> kept) throws IOException {
        Map<String, Set<Integer>> keptFolders = new HashMap<>();
        kept.forEach((topic, ids) -> keptFolders.put(folders.of(topic), ids));
        for (Path parent : List.of(root, sumsRoot)) {
            for (String name : folders.foldersIn(parent)) {
                Path folder = parent.resolve(name);
                String topic = folders.topicOf(name).orElse(null);
                Set<Integer> ids = topic == null ? keptFolders.get(name) : kept.get(topic);
                if (ids != null) {
                    deleteQueuesOutside(folder, ids);
                } else if (topic != null) {
                    deleteTopic(topic);
                } else {
                    deleteDurably(folder);
                }
            }
        }
    }

    private void deleteQueuesOutside(Path topicDirectory, Set<Integer> kept) throws IOException {
        for (int id : queueIdsIn(topicDirectory)) {
            if (!kept.contains(id)) {
                DiskOperations.deleteTree(disk, topicDirectory.resolve(Integer.toString(id)));
            }
        }
    }

    public List<String> topicsOnDisk() throws IOException {
        List<String> topics = new ArrayList<>();
        for (String folder : folders.foldersIn(root)) {
            folders.topicOf(folder).ifPresent(topics::add);
        }
        return topics;
    }

    /** Returns the ids of the queues that have a folder, by topic. */
    public Map<String, List<Integer>> queuesOnDisk() throws IOException {
        Map<String, List<Integer>> queues = new TreeMap<>();
        for (String topic : topicsOnDisk()) {
            queues.put(topic, queueIdsIn(root.resolve(folders.of(topic))));
        }
        return queues;
    }

    private List<Integer> queueIdsIn(Path topicDirectory) throws IOException {
        return disk.list(topicDirectory).stream()
                .filter(QUEUE_ID.asMatchPredicate())
                .map(Integer::valueOf)
                .toList();
    }

    boolean canAfford(int moreBytes) {
        return unwrittenBytes.get() + moreBytes <= UNWRITTEN_BUDGET_BYTES;
    }

    void account(int moreBytes) {
        unwrittenBytes.addAndGet(moreBytes);
    }

    @Nullable
    QueueBlock cached(Object owner, long queueSeed, long blockStart) {
        Cached entry = cache[slotOf(queueSeed, blockStart)];
        return entry != null && entry.owner() == owner && entry.block().firstOffset() == blockStart
                ? entry.block()
                : null;
    }

    void cache(Object owner, long queueSeed, QueueBlock block) {
        cache[slotOf(queueSeed, block.firstOffset())] = new Cached(owner, block);
    }

    /** The slot is the same in every run, so that a simulation seed always causes the same reads. */
    private static int slotOf(long queueSeed, long blockStart) {
        return (int) (EntryFile.mix(queueSeed, blockStart) >>> 40) % CACHED_BLOCKS;
    }
}
