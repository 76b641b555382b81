package io.keelmq.indexfile.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Locates and deletes a store's IndexFiles and their checksum files. */
public record IndexStorage(Disk disk, Path directory, Path sumsDirectory, IndexLayout layout) {
    EntryFile entriesOf(String name, long seed) {
        return new EntryFile(
                disk,
                directory.resolve(name),
                sumsDirectory.resolve(name + ".entries"),
                layout.fileBytes(),
                layout.entriesAt(),
                layout.entries(),
                seed);
    }

    SlotFile slotsOf(String name, long seed) {
        return new SlotFile(disk, directory.resolve(name), sumsDirectory.resolve(name + ".slots"), layout, seed);
    }

    void flushDirectories() throws IOException {
        for (Path path : List.of(directory, sumsDirectory)) {
            DiskOperations.flushIfPresent(disk, path);
            DiskOperations.flushIfPresent(disk, DiskOperations.parentOf(path));
        }
    }

    /** Deletes all IndexFiles and checksum files except those with these names. */
    void deleteAllBut(Set<String> names) throws IOException {
        for (Path path : List.of(directory, sumsDirectory)) {
            for (String name : disk.list(path)) {
                String stem = name.contains(".") ? name.substring(0, name.indexOf('.')) : name;
                if (stem.matches("[0-9]{17}") && !names.contains(stem)) {
                    disk.delete(path.resolve(name));
                }
            }
        }
    }
}
