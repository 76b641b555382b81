package io.keelmq.store.internal.dedup;

import io.keelmq.commitlog.internal.disk.EntryFile;

/**
 * Remembers 64-bit hashes in a fixed amount of memory. It may claim to have a hash that it lacks, but never the reverse.
 * All bits of one hash lie in one block of 64 bytes, so an operation costs about one cache miss. Not thread-safe.
 */
final class BloomFilter {
    private static final int BLOCK_WORDS = 8;
    private static final int BITS_PER_INDEX = 6;

    private final long[] words;

    /** {@code bytes} is rounded down to whole blocks, and must be at least one. */
    BloomFilter(int bytes) {
        words = new long[bytes / Long.BYTES / BLOCK_WORDS * BLOCK_WORDS];
    }

    int bytes() {
        return words.length * Long.BYTES;
    }

    /** Tests only the hash's first and last bit. That rules most hashes out, and loads the block into the CPU's cache. */
    boolean passesQuickTest(long hash) {
        int block = blockOf(hash);
        long lastIndex = hash >>> (BITS_PER_INDEX * (BLOCK_WORDS - 1));
        return ((words[block] >>> hash) & (words[block + BLOCK_WORDS - 1] >>> lastIndex) & 1) != 0;
    }

    boolean mayContain(long hash) {
        int block = blockOf(hash);
        long indexes = hash;
        long missing = 0;
        for (int word = block; word < block + BLOCK_WORDS; word++, indexes >>>= BITS_PER_INDEX) {
            missing |= ~words[word] & 1L << indexes;
        }
        return missing == 0;
    }

    /** Returns whether the hash was certainly absent before. */
    boolean add(long hash) {
        int block = blockOf(hash);
        long indexes = hash;
        long missing = 0;
        for (int word = block; word < block + BLOCK_WORDS; word++, indexes >>>= BITS_PER_INDEX) {
            missing |= ~words[word] & 1L << indexes;
            words[word] |= 1L << indexes;
        }
        return missing != 0;
    }

    /** The hash is mixed again, so that the block is independent of the bits within it. */
    private int blockOf(long hash) {
        long fraction = EntryFile.mix(hash, 1) >>> Integer.SIZE;
        return (int) ((fraction * (words.length / BLOCK_WORDS)) >>> Integer.SIZE) * BLOCK_WORDS;
    }
}
