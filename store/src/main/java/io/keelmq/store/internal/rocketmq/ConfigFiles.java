package io.keelmq.store.internal.rocketmq;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * Writes and reads RocketMQ's JSON files of topics, consumer groups and offsets in {@code config/}. KeelMQ derives them
 * from the CommitLog and adds a stamp, which RocketMQ ignores on reading and drops on writing. So a file without a
 * stamp has changes to import, and a stamped file never does.
 */
public final class ConfigFiles {
    public enum Origin {
        MISSING,
        /** Written by KeelMQ, and intact. */
        KEELMQ,
        /** Written by RocketMQ, or by hand. */
        EXTERNAL,
        DAMAGED
    }

    private static final String STAMP_START = "{\n\t\"keelmqChecksum\":\"";
    private static final int STAMP_BYTES = STAMP_START.length() + 8;
    /** A second stamp at the end, so that one damaged byte does not make the file look like RocketMQ's. */
    private static final String SECOND_STAMP = "\"keelmqWrote\":true";

    private final Disk disk;
    private final StorePaths paths;
    private final Time time;
    private final Map<ConfigKind, List<StateChange>> written = new EnumMap<>(ConfigKind.class);

    public ConfigFiles(Disk disk, StorePaths paths, Time time) {
        this.disk = disk;
        this.paths = paths;
        this.time = time;
    }

    /** A file, or the backup that RocketMQ would read in its place. */
    public static final class Found {
        private final ConfigKind kind;
        private final Path path;
        private final Origin origin;
        private final String text;

        private Found(ConfigKind kind, Path path, Origin origin, String text) {
            this.kind = kind;
            this.path = path;
            this.origin = origin;
            this.text = text;
        }

        public Path path() {
            return path;
        }

        public Origin origin() {
            return origin;
        }

        /** RocketMQ 4.9 has no topic attributes, and omits them from the file. */
        public boolean statesAttributes() {
            return text.contains("\"attributes\"");
        }

        /** RocketMQ 4.9 has no table of forbidden topics either. */
        public boolean statesBans() {
            return text.contains('"' + ConfigKind.BAN_TABLE + '"');
        }

        /** Parses the file, which a normal start does not need. */
        public List<StateChange> content() {
            return origin == Origin.DAMAGED ? List.of() : kind.parse(text).orElse(List.of());
        }
    }

    public Found find(ConfigKind kind) throws IOException {
        Found main = read(kind, pathOf(kind));
        if (main.origin == Origin.MISSING || main.origin == Origin.DAMAGED) {
            Found backup = read(kind, backupOf(kind));
            return backup.origin == Origin.EXTERNAL && !isStamped(main.text) ? backup : main;
        }
        return main;
    }

    private Found read(ConfigKind kind, Path path) throws IOException {
        byte[] content = DiskOperations.readAll(disk, path).orElse(null);
        if (content == null) {
            return new Found(kind, path, Origin.MISSING, "");
        }
        String text = decode(content);
        if (isStamped(text)) {
            boolean intact = content.length > STAMP_BYTES && text.startsWith(STAMP_START + checksumOf(kind, content));
            return new Found(kind, path, intact ? Origin.KEELMQ : Origin.DAMAGED, text);
        }
        return new Found(kind, path, kind.parse(text).isPresent() ? Origin.EXTERNAL : Origin.DAMAGED, text);
    }

    private static boolean isStamped(String text) {
        return text.contains(STAMP_START.substring(STAMP_START.indexOf('"'))) || text.contains(SECOND_STAMP);
    }

    /** An editor may have added a byte-order mark. */
    private static String decode(byte[] content) {
        boolean utf16 = content.length >= 2 && (content[0] & content[1] & 0xFE) == 0xFE;
        String text = new String(content, utf16 ? StandardCharsets.UTF_16 : UTF_8);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static String checksumOf(ConfigKind kind, byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(kind.fileName().getBytes(US_ASCII));
        crc.update(content, STAMP_BYTES, content.length - STAMP_BYTES);
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }

    /** Backs up a file that is about to be replaced. */
    public Path saveBackup(Path file) throws IOException {
        Path backup = paths.damaged().resolve(file.getFileName() + "-" + time.epochMillis());
        DiskOperations.replace(disk, backup, DiskOperations.readAll(disk, file).orElse(new byte[0]));
        return backup;
    }

    /** Makes the next {@link #write} write every file. */
    public void forgetWritten() {
        written.clear();
    }

    /** Writes the files whose part of the state has changed since the last call. */
    public void write(List<StateChange> state, boolean evenIfEmpty) throws IOException {
        for (ConfigKind kind : ConfigKind.values()) {
            List<StateChange> part = state.stream().filter(kind::holds).toList();
            if (!part.equals(written.get(kind))
                    && (evenIfEmpty || !part.isEmpty() || disk.exists(pathOf(kind)) || disk.exists(backupOf(kind)))) {
                DiskOperations.replace(disk, pathOf(kind), format(kind, part));
                if (disk.exists(backupOf(kind))) { // it would be imported if the main file were lost
                    disk.delete(backupOf(kind));
                    disk.flushDirectory(paths.config());
                }
                written.put(kind, part);
            }
        }
    }

    /** Like {@link #write}, but deletes the stale files if the disk is too full for new ones. */
    public void writeOrDelete(List<StateChange> state) throws IOException {
        try {
            write(state, false);
        } catch (FlushFailedException e) {
            throw e;
        } catch (IOException diskFull) {
            forgetWritten();
            for (ConfigKind kind : ConfigKind.values()) {
                disk.delete(pathOf(kind));
            }
            DiskOperations.flushIfPresent(disk, paths.config());
        }
    }

    private byte[] format(ConfigKind kind, List<StateChange> part) {
        String version = "\"dataVersion\":{\"counter\":1,\"stateVersion\":0,\"timestamp\":" + time.epochMillis() + "}";
        byte[] content = (STAMP_START + "00000000\",\n\t" + version + ",\n\t" + kind.format(part) + ",\n\t"
                        + SECOND_STAMP + "\n}\n")
                .getBytes(UTF_8);
        ByteBuffer.wrap(content)
                .put(STAMP_START.length(), checksumOf(kind, content).getBytes(US_ASCII));
        return content;
    }

    private Path pathOf(ConfigKind kind) {
        return paths.config().resolve(kind.fileName());
    }

    private Path backupOf(ConfigKind kind) {
        return paths.config().resolve(kind.fileName() + ".bak");
    }
}
