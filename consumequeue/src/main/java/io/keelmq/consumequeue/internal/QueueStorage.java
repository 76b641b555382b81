package io.keelmq.consumequeue.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What all queues of a store share: their folders, the file size, a budget for unwritten entries and a read cache. */
public final class QueueStorage {
    private static final long UNWRITTEN_BUDGET_BYTES = 24 << 20;
    private static final int CACHED_BLOCKS = 1024;

    /** The fields are final, so a racing reader sees a whole one or none. */
    private record Cached(Object owner, QueueBlock block) {}

    final Disk disk;
    final int fileEntries;
    private final Path root;
    private final Path sumsRoot;
    private final TopicFolders folders;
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

    public Path directoryOf(String topic, int queueId) {
        return root.resolve(folders.of(topic)).resolve(Integer.toString(queueId));
    }

    Path sumsDirectoryOf(String topic, int queueId) {
        return sumsRoot.resolve(folders.of(topic)).resolve(Integer.toString(queueId));
    }

    /** False if the topic's name differs only in case from another's, and the file system ignores that. */
    public boolean hasRocketMqLayout(String topic) {
        return folders.of(topic).equals(topic);
    }

    /** Removes the folders of a topic, for good. */
    public void deleteTopic(String topic) throws IOException {
        for (Path parent : List.of(root, sumsRoot)) {
            Path folder = parent.resolve(folders.of(topic));
            if (disk.exists(folder)) {
                DiskOperations.deleteTree(disk, folder);
                disk.flushDirectory(DiskOperations.parentOf(folder));
            }
        }
        folders.release(topic);
    }

    /** Removes the folders of all queues but these, which are given as topic to ids. */
    public void deleteAllBut(Map<String, Set<Integer>> kept) throws IOException {
        for (Path parent : List.of(root, sumsRoot)) {
            for (String topic : folders.topicsIn(parent)) {
                Set<Integer> ids = kept.get(topic);
                if (ids == null) {
                    deleteTopic(topic);
                    continue;
                }
                Path folder = parent.resolve(folders.of(topic));
                for (int id : queueIdsIn(folder)) {
                    if (!ids.contains(id)) {
                        DiskOperations.deleteTree(disk, folder.resolve(Integer.toString(id)));
                    }
                }
            }
        }
    }

    public List<String> topicsOnDisk() throws IOException {
        return folders.topicsIn(root);
    }

    /** The queues that have a folder, as topic to ids. */
    public Map<String, List<Integer>> queuesOnDisk() throws IOException {
        Map<String, List<Integer>> queues = new TreeMap<>();
        for (String topic : topicsOnDisk()) {
            queues.put(topic, queueIdsIn(root.resolve(folders.of(topic))));
        }
        return queues;
    }

    private List<Integer> queueIdsIn(Path topicDirectory) throws IOException {
        Pattern id = Pattern.compile("0|[1-9][0-9]{0,8}");
        return disk.list(topicDirectory).stream()
                .filter(id.asMatchPredicate())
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

    /** The same in every run, so that a simulation's seed always makes the same reads. */
    private static int slotOf(long queueSeed, long blockStart) {
        return (int) (EntryFile.mix(queueSeed, blockStart) >>> 40) % CACHED_BLOCKS;
    }
}
