package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects that ConsumeQueues, IndexFiles, config files or the checkpoint cannot be written. Nothing is lost meanwhile,
 * but new entries stay in memory and the checkpoint does not advance. Thread-safe.
 */
public final class DerivedFilesMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(DerivedFilesMonitor.class);

    private final Disk disk;
    private final List<Path> folders;
    private final Map<String, String> failuresByTask = new ConcurrentSkipListMap<>();
    private volatile @Nullable String problem;

    DerivedFilesMonitor(Disk disk, StorePaths paths) {
        this.disk = disk;
        folders = List.of(
                paths.index(), paths.queues(), paths.config(), paths.keel(), paths.indexSums(), paths.queueSums());
    }

    /** Returns the problem that the last {@link #check} found, or null. */
    public @Nullable String problem() {
        return problem;
    }

    /** Records a failure, which is reported until the same task succeeds. */
    public void taskFailed(String task, IOException cause) {
        failuresByTask.put(task, cause.toString()); // the message alone may be just a path
    }

    public void taskSucceeded(String task) {
        failuresByTask.remove(task);
    }

    /** Updates the problem, and also detects an unwritable folder before anything is written to it. Not thread-safe. */
    public void check() {
        String found = folders.stream()
                .filter(folder -> disk.exists(folder) && !(disk.isDirectory(folder) && disk.isWritable(folder)))
                .map(folder -> folder + " is not a folder that the broker can write")
                .findFirst()
                .or(() -> failuresByTask.values().stream()
                        .findFirst()
                        .map(cause -> "the store cannot write a file: " + cause))
                .orElse(null);
        if (found != null && problem == null) {
            LOG.error("Queues, index or checkpoint cannot be saved: {}", found);
        } else if (found == null && problem != null) {
            LOG.info("The store's files can be written again");
        }
        problem = found;
    }
}
