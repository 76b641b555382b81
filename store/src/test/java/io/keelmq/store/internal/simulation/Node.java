package io.keelmq.store.internal.simulation;

/** What a name in a simulated directory stands for. */
sealed interface Node permits FileNode, DirectoryNode {
    /** Keeps any part of what was not forced, and forgets the cache. */
    void losePower(Dice dice);
}
