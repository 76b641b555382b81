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

/**
 * Saves and loads this node's {@link ReplicaState} in {@code keel/raft/member}. Together with the CommitLog, that file
 * is the Raft snapshot. It is stored twice, because nothing can rebuild it.
 */
record MemberFile(Disk disk, Path folder, String node) {
    private static final Logger LOG = LoggerFactory.getLogger(MemberFile.class);
    private static final int FORMAT = 2;

    /** If {@code raftLogIsObsolete}, the Raft log predates this state and must be deleted. */
    record Saved(ReplicaState state, boolean raftLogIsObsolete) {}

    private Path path() {
        return folder.resolve("member");
    }

    private Path copy() {
        return folder.resolve("member.copy");
    }

    /**
     * A crash during a save can leave the two files one save apart. Either is valid, because that save had not
     * returned.
     */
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
        ReplicaState state = ReplicaState.read(in);
        boolean raftLogIsObsolete = FieldCodec.getFlag(in);
        return new Saved(format == 1 ? state : state.with(TermHistory.read(in)), raftLogIsObsolete);
    }

    void save(Saved saved) throws IOException {
        FieldCodec out = new FieldCodec().putInt(FORMAT).putText(node);
        saved.state().writeTo(out);
        out.putFlag(saved.raftLogIsObsolete());
        saved.state().committed().history().writeTo(out);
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
