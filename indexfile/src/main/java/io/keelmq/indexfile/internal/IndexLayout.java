package io.keelmq.indexfile.internal;

import io.keelmq.commitlog.internal.disk.EntryFile;

/**
 * Computes the byte offsets of the parts of an IndexFile. Numbers are big-endian. The file does not store its number of
 * slots or entries.
 *
 * <pre>
 *  header  | firstTime 8 | lastTime 8 | firstPosition 8 | lastPosition 8 | usedSlots 4 | nextEntry 4 |
 *  slots   | newest entry of the slot 4 | ...
 *  entries | keyHash 4 | position 8 | seconds since firstTime 4 | previous entry of the slot 4 | ...
 * </pre>
 *
 * @param entries includes entry 0, which is never used
 */
public record IndexLayout(int slots, int entries) {
    public static final int HEADER_BYTES = 40;
    static final int ENTRY_BYTES = EntryFile.ENTRY_BYTES;
    static final int POSITION_AT = 4;
    static final int SECONDS_AT = 12;
    static final int PREVIOUS_AT = 16;

    public long slotAt(int slot) {
        return HEADER_BYTES + (long) slot * Integer.BYTES;
    }

    public long entriesAt() {
        return slotAt(slots);
    }

    public long fileBytes() {
        return entriesAt() + (long) entries * ENTRY_BYTES;
    }

    int slotOf(int keyHash) {
        return keyHash % slots;
    }
}
