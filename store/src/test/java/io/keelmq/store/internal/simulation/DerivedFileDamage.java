package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.support.StorePaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Deletes or corrupts random store files between two simulated processes, except those of the CommitLog. */
final class DerivedFileDamage {
    private final SimulatedMachine machine;
    private final SeededRandom random;
    private final StoreConfig config;
    private final StorePaths paths;

    DerivedFileDamage(SimulatedMachine machine, StoreConfig config) {
        this.machine = machine;
        this.random = machine.random;
        this.config = config;
        this.paths = new StorePaths(config.root());
    }

    /** Returns what it did. */
    String apply() {
        List<Path> all = new ArrayList<>();
        collect(paths.root(), all);
        List<Path> files = all.stream()
                .filter(path -> machine.find(path) instanceof FileNode)
                .toList();
        if (files.isEmpty()) {
            return "nothing to damage";
        }
        if (random.percent(15)) {
            files.forEach(this::erase);
            return "lost all but the log";
        }
        if (random.percent(35)) {
            Path lost = random.percent(20) && all.contains(paths.checkpoint()) ? paths.checkpoint() : random.pick(all);
            erase(lost);
            return "lost " + lost;
        }
        Path path = random.pick(files);
        FileNode file = (FileNode) machine.find(path);
        file.replaceContent(corrupt(file, (FileNode) machine.find(random.pick(files))));
        return "corrupted " + path;
    }

    private byte[] corrupt(FileNode file, FileNode other) {
        byte[] content = file.content();
        if (content.length == 0 || random.percent(20)) {
            return other.content();
        }
        int from = random.below(Math.max(1, file.dataEnd()));
        int count = random.between(1, content.length - from);
        switch (random.below(4)) {
            case 0 -> content = Arrays.copyOf(content, from);
            case 1 -> content[from] ^= (byte) (1 << random.below(Byte.SIZE));
            case 2 -> Arrays.fill(content, from, from + count, (byte) 0);
            default -> System.arraycopy(random.noise(count), 0, content, from, count);
        }
        return content;
    }

    /** Spares the marker of a failed fsync, which cannot be derived from the log. */
    private void collect(Path directory, List<Path> found) {
        if (machine.find(directory) instanceof DirectoryNode node) {
            for (String name : node.names()) {
                Path path = directory.resolve(name);
                if (!path.equals(config.logDirectory())) {
                    if (!paths.flushFailed().startsWith(path) || machine.find(paths.flushFailed()) == null) {
                        found.add(path);
                    }
                    collect(path, found);
                }
            }
        }
    }

    private void erase(Path path) {
        ((DirectoryNode) machine.find(path.getParent()))
                .erase(path.getFileName().toString());
    }
}
