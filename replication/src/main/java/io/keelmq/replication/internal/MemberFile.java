package io.keelmq.replication.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.state.FieldCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node has on its own disk. For Ratis, this and the CommitLog are the snapshot. The file is kept twice, as nothing can rebuild it. */
record MemberFile(Disk disk, Path folder, String node) {
    private static final Logger LOG = LoggerFactory.getLogger(MemberFile.class);
    private static final int FORMAT = 2;

    /** With {@code logIsVoid}, the Raft log is from before the holding, and must be dropped. */
    record Saved(ReplicaState holding, boolean logIsVoid) {}

    private Path path() {
        return folder.resolve("member");
    }

    private Path copy() {
        return folder.resolve("member.copy");
    }

    /** A crash during a save leaves the two files one save apart. Nothing relies on a save before it returns, so either will do. */
    Saved load() throws IOException {
        Optional<byte[]> content = readValid(path());
        if (content.isPresent()) {
            return decode(ByteBuffer.wrap(content.get()));
        }
        content = readValid(copy());
        if (content.isPresent()) {
            LOG.warn("{} is damaged or missing; restoring it from {}", path(), copy());
            return decode(ByteBuffer.wrap(content.get()));
        }
        if (disk.exists(path()) || disk.exists(copy()) || disk.exists(folder.resolve("log"))) {
            throw new IOException(
                    path() + " is damaged or missing, and so is its copy. If the other nodes have a leader,"
                            + " move this store aside; the node then copies theirs");
        }
        return new Saved(ReplicaState.NOTHING, false);
    }

    private Optional<byte[]> readValid(Path file) throws IOException {
        return DiskOperations.readAll(disk, file).filter(content -> {
            int length = content.length - Integer.BYTES;
            return length >= Integer.BYTES && ByteBuffer.wrap(content).getInt(length) == checksum(content, length);
        });
    }

    private Saved decode(ByteBuffer in) throws IOException {
        int format = in.getInt();
        if (format > FORMAT) {
            throw new IOException(path() + " is from a later version of KeelMQ");
        }
        String owner = FieldCodec.getText(in);
        if (!owner.equals(node)) {
            throw new IOException("raftNodeId is " + node + ", but " + folder + " belongs to the node " + owner);
        }
        ReplicaState holding = ReplicaState.read(in);
        boolean logIsVoid = FieldCodec.getFlag(in);
        return new Saved(format == 1 ? holding : holding.with(TermHistory.read(in)), logIsVoid);
    }

    void save(Saved saved) throws IOException {
        FieldCodec out = new FieldCodec().putInt(FORMAT).putText(node);
        saved.holding().writeTo(out);
        out.putFlag(saved.logIsVoid());
        saved.holding().agreed().history().writeTo(out);
        out.putInt(checksum(out.copy(0, out.size()), out.size()));
        DiskOperations.replace(disk, path(), out.copy(0, out.size()));
        DiskOperations.replace(disk, copy(), out.copy(0, out.size()));
    }

    private static int checksum(byte[] content, int length) {
        CRC32 crc = new CRC32();
        crc.update(content, 0, length);
        return (int) crc.getValue();
    }
}
