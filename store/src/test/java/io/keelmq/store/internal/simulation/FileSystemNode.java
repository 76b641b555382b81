package io.keelmq.store.internal.simulation;

/** Represents a file or directory in the simulated file system. */
sealed interface FileSystemNode permits FileNode, DirectoryNode {
    /** Keeps a random part of what was not flushed, and clears the cache. */
    void losePower(SeededRandom random);
}
