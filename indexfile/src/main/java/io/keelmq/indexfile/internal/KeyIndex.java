package io.keelmq.indexfile.internal;

import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.Time;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds messages by key and time, across all IndexFiles of a store. Only the dispatcher adds keys; any thread may look
 * them up.
 */
public final class KeyIndex implements Closeable {
    private final IndexStorage storage;
    private final Time time;
    private final CopyOnWriteArrayList<IndexFile> files = new CopyOnWriteArrayList<>();
    private @Nullable IndexFile open;
    private boolean directoriesUnflushed;

    /** Changes nothing on disk; call {@link #truncate} before adding keys. */
    public KeyIndex(IndexStorage storage, Time time, List<IndexState> states) {
        this.storage = storage;
        this.time = time;
        states.forEach(state -> files.add(new IndexFile(storage, state)));
    }

    /**
     * Truncates the files to the states given to the constructor, and returns the files that are missing or damaged.
     */
    public List<IndexFile> truncate() throws IOException {
        storage.deleteAllBut(files.stream().map(IndexFile::name).collect(Collectors.toSet()));
        List<IndexFile> damaged = new ArrayList<>();
        for (IndexFile file : files) {
            if (!file.isPresent() || (!file.isClosed() && !reopen(file))) {
                file.abandon();
                damaged.add(file);
            }
        }
        return damaged;
    }

    private boolean reopen(IndexFile file) throws IOException {
        try {
            file.restoreSlots();
            open = file;
            return true;
        } catch (DamagedIndexException e) {
            return false;
        }
    }

    public IndexLayout layout() {
        return storage.layout();
    }

    public List<IndexFile> files() {
        return List.copyOf(files);
    }

    public void add(KeyBatch keys) {
        int next = open == null ? 0 : open.add(keys, 0, keys.size());
        while (next < keys.size()) {
            String name = nextName();
            open = new IndexFile(
                    storage, IndexState.empty(name, EntryFile.mix(Long.parseLong(name), keys.position(next))));
            next = open.add(keys, next, keys.size());
            files.add(open);
        }
    }

    /**
     * Names a file after the local time, as RocketMQ does, but always later than the last file, since names define the
     * order.
     */
    private String nextName() {
        DateTimeFormatter format = DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS", Locale.ROOT);
        String name = format.format(Instant.ofEpochMilli(time.epochMillis()).atZone(ZoneId.systemDefault()));
        String last = files.stream().map(IndexFile::name).max(String::compareTo).orElse("");
        return name.compareTo(last) > 0
                ? name
                : format.format(LocalDateTime.parse(last, format).plus(Duration.ofMillis(1)));
    }

    /**
     * Offers, newest first, the positions of records that may have this key in this time range. Hash collisions are
     * included, and a position may be offered twice. Throws {@link DamagedIndexException}.
     */
    public void find(int keyHash, long fromMillis, long toMillis, IndexFile.Candidates candidates) throws IOException {
        var unused = new KeyCursor(this, keyHash, fromMillis, toMillis).step(Integer.MAX_VALUE, candidates);
    }

    boolean has(IndexFile file) {
        return files.contains(file);
    }

    /** Returns the heap used by data that has yet to be written, which is small unless writes fail. */
    public long unwrittenBytes() {
        return files.stream().mapToLong(IndexFile::unwrittenBytes).sum();
    }

    public List<IndexState> states() {
        return files.stream().map(IndexFile::state).toList();
    }

    /** Makes all keys added so far durable. {@code withSlots} also completes the open file, for RocketMQ to read. */
    public void persist(boolean withSlots) throws IOException {
        for (IndexFile file : files) {
            file.readHandles.release(); // so that only the files in use stay open
            file.write(withSlots);
            directoriesUnflushed |= file.flush();
        }
        if (directoriesUnflushed) {
            storage.flushDirectories();
            directoriesUnflushed = false;
        }
    }

    /** Deletes the closed files whose records are all before this position. */
    public void deleteBelow(long position) throws IOException {
        for (IndexFile file : files) {
            if (file.isClosed() && file.state().lastPosition() < position) {
                files.remove(file);
                file.delete();
            }
        }
    }

    /**
     * Starts to rebuild a file, or returns empty if it was replaced or deleted meanwhile. New keys go to another file.
     */
    public Optional<IndexRepair> planRepair(IndexFile damaged) throws IOException {
        if (!files.contains(damaged)) {
            return Optional.empty();
        }
        damaged.delete();
        IndexState old = damaged.state();
        IndexFile fresh = new IndexFile(storage, IndexState.empty(old.name(), EntryFile.mix(old.seed(), 1)));
        return Optional.of(new IndexRepair(old, fresh, () -> replace(damaged, fresh)));
    }

    private void replace(IndexFile damaged, IndexFile fresh) {
        if (fresh.state().isEmpty()) {
            files.remove(damaged);
        } else {
            files.replaceAll(file -> file == damaged ? fresh : file);
        }
    }

    /** Closes the files that look-ups have left open. It writes nothing. */
    @Override
    public void close() throws IOException {
        for (IndexFile file : files) {
            file.readHandles.close();
        }
    }
}
