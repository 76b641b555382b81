package io.keelmq.store.internal.offline;

import io.keelmq.indexfile.internal.IndexLayout;
import io.keelmq.indexfile.internal.IndexState;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the hash chains, slots and header of one IndexFile against its entries. */
final class IndexFileCheck {
    private final IndexReader file;
    private final @Nullable IndexState saved;
    private final boolean hasSlots;
    private final Problem.Remedy remedy;
    private final VerifyReport report;
    private final IndexLayout layout;
    private final int end;
    private final int[] slots;
    private final Set<String> reported = new HashSet<>();
    private int next = 1;

    /**
     * {@code hasSlots} says whether the header and slots were written. For the open file, only a clean stop writes
     * them.
     */
    IndexFileCheck(
            IndexReader file,
            IndexLayout layout,
            @Nullable IndexState saved,
            boolean hasSlots,
            Problem.Remedy remedy,
            VerifyReport report) {
        this.file = file;
        this.layout = layout;
        this.saved = saved;
        this.hasSlots = hasSlots;
        this.remedy = remedy;
        this.report = report;
        end = saved == null ? file.nextEntry() : saved.nextEntry();
        slots = new int[layout.slots()];
    }

    boolean hasNext() {
        return next < end;
    }

    IndexReader.Entry peek() throws IOException {
        return file.entry(next);
    }

    /** Returns whether the next entry has a higher position than the entry after it. Entries must be in log order. */
    boolean nextIsOutOfOrder() throws IOException {
        return next + 1 < end && peek().position() > file.entry(next + 1).position();
    }

    IndexReader.Entry take() throws IOException {
        IndexReader.Entry entry = file.entry(next++);
        int slot = Math.floorMod(entry.keyHash(), slots.length);
        if (entry.previous() != slots[slot]) {
            fault(entry.number(), "entry %d is not chained to the one before it in its slot", entry.number());
        }
        slots[slot] = entry.number();
        report.indexEntries++;
        return entry;
    }

    void lacksKeyOf(long position) {
        fault(next, "a key of the record at position %d has no entry", position);
    }

    void hasNoRecord(IndexReader.Entry entry) {
        fault(entry.number(), "an entry points at position %d, where no record has its key", entry.position());
    }

    /** One bad block makes thousands of faults, so only the first of each kind is reported. */
    private void fault(int entry, String kind, long number) {
        if (reported.add(kind)) {
            report.add(file.path(), file.byteOf(entry), remedy, kind.replace("%d", Long.toString(number)));
        }
    }

    /** Checks the slots and header. Call it after the last entry. */
    void finish() throws IOException {
        if (!hasSlots) {
            return;
        }
        int slot = file.firstWrongSlot(slots);
        if (slot >= 0) {
            report.add(file.path(), layout.slotAt(slot), remedy, "slot " + slot + " does not lead to its newest entry");
        }
        if (!headerFits()) {
            report.add(
                    file.path(),
                    0,
                    saved != null && saved.closed() ? Problem.Remedy.REBUILD : Problem.Remedy.BROKER,
                    "the header does not describe the entries");
        }
    }

    private boolean headerFits() throws IOException {
        IndexReader.Header header = file.header();
        if (saved != null) {
            int usedSlots =
                    (int) Arrays.stream(slots).filter(entry -> entry != 0).count();
            return header.equals(new IndexReader.Header(
                    saved.firstTimeMillis(),
                    saved.lastTimeMillis(),
                    saved.firstPosition(),
                    saved.lastPosition(),
                    usedSlots,
                    end));
        }
        // RocketMQ starts a file with the last position of the one before, so only the end is certain.
        return end == 1
                ? header.nextEntry() == 0 || header.nextEntry() == 1
                : header.nextEntry() == end
                        && header.lastPosition() == file.entry(end - 1).position();
    }
}
