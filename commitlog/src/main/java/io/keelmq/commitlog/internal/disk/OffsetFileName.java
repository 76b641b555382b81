package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Formats and parses the names of CommitLog and ConsumeQueue files: the offset of the first byte, in 20 digits. */
public final class OffsetFileName {
    private static final int DIGITS = 20;

    private OffsetFileName() {}

    public static String of(long offset) {
        String digits = Long.toString(offset);
        return "0".repeat(DIGITS - digits.length()) + digits;
    }

    /** Returns the offsets of the files in a directory, ascending. Files with other names are ignored. */
    public static List<Long> list(Disk disk, Path directory) throws IOException {
        List<Long> offsets = new ArrayList<>();
        for (String name : disk.list(directory)) {
            if (isName(name)) {
                offsets.add(Long.parseLong(name));
            }
        }
        return offsets;
    }

    private static boolean isName(String name) {
        boolean digits = name.length() == DIGITS && name.startsWith("00");
        for (int i = 0; digits && i < DIGITS; i++) {
            digits = name.charAt(i) >= '0' && name.charAt(i) <= '9';
        }
        return digits;
    }
}
