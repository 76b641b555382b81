package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.support.StorePaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Loses or garbles files between two runs: any but those of the log. */
final class ViewDamage {
    private final Machine machine;
    private final Dice dice;
    private final StoreConfig config;
    private final StorePaths paths;

    ViewDamage(Machine machine, StoreConfig config) {
        this.machine = machine;
        this.dice = machine.dice;
        this.config = config;
        this.paths = new StorePaths(config.root());
    }

    /** Returns what it did. */
    String inflict() {
        List<Path> all = new ArrayList<>();
        collect(paths.root(), all);
        List<Path> files = all.stream()
                .filter(path -> machine.find(path) instanceof FileNode)
                .toList();
        if (files.isEmpty()) {
            return "nothing to damage";
        }
        if (dice.percent(15)) {
            files.forEach(this::erase);
            return "lost all but the log";
        }
        if (dice.percent(35)) {
            Path lost = dice.percent(20) && all.contains(paths.checkpoint()) ? paths.checkpoint() : dice.pick(all);
            erase(lost);
            return "lost " + lost;
        }
        Path path = dice.pick(files);
        FileNode file = (FileNode) machine.find(path);
        file.replaceContent(garble(file, (FileNode) machine.find(dice.pick(files))));
        return "garbled " + path;
    }

    private byte[] garble(FileNode file, FileNode other) {
        byte[] content = file.content();
        if (content.length == 0 || dice.percent(20)) {
            return other.content();
        }
        int from = dice.below(Math.max(1, file.dataEnd()));
        int count = dice.between(1, content.length - from);
        switch (dice.below(4)) {
            case 0 -> content = Arrays.copyOf(content, from);
            case 1 -> content[from] ^= (byte) (1 << dice.below(Byte.SIZE));
            case 2 -> Arrays.fill(content, from, from + count, (byte) 0);
            default -> System.arraycopy(dice.noise(count), 0, content, from, count);
        }
        return content;
    }

    /** The mark of a failed force is no view: it speaks of the page cache, of which the log knows nothing. */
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
