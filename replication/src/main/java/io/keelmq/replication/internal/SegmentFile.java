package io.keelmq.replication.internal;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses and formats the name of one Raft log segment, which gives the segment's range of entries.
 *
 * @param lastIndex -1 while the segment is open for appends
 */
record SegmentFile(long firstIndex, long lastIndex) {
    private static final Pattern NAME = Pattern.compile("log_(?:inprogress_([0-9]{1,18})|([0-9]{1,18})-([0-9]{1,18}))");

    static SegmentFile open(long firstIndex) {
        return new SegmentFile(firstIndex, -1);
    }

    static Optional<SegmentFile> parse(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(
                parts.group(1) != null
                        ? open(Long.parseLong(parts.group(1)))
                        : new SegmentFile(Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3))));
    }

    boolean isOpen() {
        return lastIndex < 0;
    }

    String name() {
        return isOpen() ? "log_inprogress_" + firstIndex : "log_" + firstIndex + "-" + lastIndex;
    }
}
